"""The `PartDetector` class."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from coterie import files
from coterie.errors import InputError
from coterie.images import ImageLike, read_image
from coterie.parts import storage
from coterie.parts.dataset import Dataset, Label
from coterie.parts.detections import Detections
from coterie.parts.finding import Finder
from coterie.parts.learning.recipe import Options
from coterie.parts.model import THRESHOLD
from coterie.parts.photo import Photo
from coterie.parts.workers import Progress, Workers, one_blas_thread
from coterie.problem.arguments import finite_number


class PartDetector:
    """Finds objects, and their parts, after learning from a few dozen boxed photos.

    Parts are cliques of like patches, one from each training object, as in Wang et al. (NIPS
    2011). Lengths below are in normalised pixels: every box is scaled to an area of 30,000.

    Parameters
    ----------
    preset
        ``"default"``, or ``"paper"`` for the paper's own system, which is slower and weaker.
    descriptor
        ``"hog"`` or ``"feature-context"``. By default the preset's.
    parts
        How many parts to learn, at most.
    part_distance
        The least mean distance between two parts.
    box_height
        Scale boxes to this height instead of to one area.
    mirror
        Whether an object and its mirror image are the same thing. The paper never mirrors.
    seed
        A seed gives the same model on any number of threads.
    threads
        By default one per core. One image is searched on one thread.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        descriptor: str | None = None,
        parts: int | None = None,
        part_distance: float | None = None,
        box_height: float | None = None,
        mirror: bool = True,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        options = Options(preset, descriptor, parts, part_distance, box_height, mirror, seed)
        self._options, self._threads = options.checked(), Workers.of(threads).threads
        self._learned: Finder | None = None
        self._learned_with: Any = None

    def fit(
        self,
        images: Dataset | Iterable[ImageLike],
        boxes: Iterable[Any] | None = None,
        classes: str | Iterable[Any] | None = None,
        ignore: Iterable[Any] | None = None,
        *,
        progress: Progress | None = None,
    ) -> PartDetector:
        """Learn every class of a `Dataset`, or of the arguments that make one. Return self.

        `progress` is called with a stage's name, its steps done and its steps in all.

        Raises
        ------
        InputError
            Before any long work, naming each unreadable image and each bad box.
        """
        from coterie.parts.learning.pipeline import learn

        if not isinstance(images, Dataset):
            images = Dataset(images, boxes, classes, ignore)  # type: ignore[arg-type]
        elif not (boxes is None and classes is None and ignore is None):
            raise InputError("boxes: a Dataset has its own boxes, classes and ignored boxes")
        with one_blas_thread():
            self._learned = learn(images, self._options, Workers(self._threads, progress))
        self._learned_with = self._options._asdict()
        return self

    def detect(
        self, image: ImageLike, *, threshold: float = THRESHOLD, min_size: float | None = None
    ) -> Detections:
        """The objects in an image: a path, or an array in RGB order.

        Parameters
        ----------
        threshold
            The least score, from 0 to 1. Learning sets the scale so that 0.5 is a sensible cut.
            Use 0 to evaluate.
        min_size
            The smallest object to seek, as the square root of its box's area in pixels. By default
            a little under the smallest in training. Time grows as its inverse square.
        """
        finder = self._finder
        if not 0 <= finite_number(threshold, "threshold") <= 1:
            raise InputError(f"threshold: expected a number from 0 to 1, found {threshold!r}")
        if min_size is not None:
            min_size = finite_number(min_size, "min_size", positive=True)
        found = finder.find(Photo(read_image(image)), min_size)
        return found[found.scores >= threshold]

    def detect_all(
        self,
        images: Iterable[ImageLike],
        *,
        threshold: float = THRESHOLD,
        min_size: float | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Detections]:
        """`detect` for each image in turn, on all threads, holding only a few images at a time."""
        if isinstance(images, str | os.PathLike) or not isinstance(images, Iterable):
            raise InputError(f"images: expected a list of images, found {images!r}")
        return Workers(self._threads, progress).stream(
            "Detecting",
            lambda one: self.detect(one, threshold=threshold, min_size=min_size),
            images,
        )

    @property
    def class_names(self) -> list[Label]:
        return [model.name for model in self._finder.models]

    def save(self, path: str | os.PathLike[str], *, thumbnails: bool = True) -> None:
        """Write one versioned file.

        With `thumbnails` it holds small pictures of up to ten training objects of each class, on
        which a report shows the parts.
        """
        content = storage.pack(self._learned_with, self._finder, thumbnails=thumbnails)
        files.write_bytes(path, content)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, threads: int | None = None) -> PartDetector:
        """Open a file written by `save`. Calling `fit` on the result uses default settings."""
        detector = cls(threads=threads)
        detector._learned_with, detector._learned = storage.unpack(
            files.read_bytes(path), str(path)
        )
        return detector

    def __repr__(self) -> str:
        if self._learned is None:
            return "<PartDetector that has not learned yet>"
        return f"<PartDetector of {', '.join(map(str, self.class_names))}>"

    @property
    def _finder(self) -> Finder:
        if self._learned is None:
            raise InputError("this detector has not learned yet: call fit, or PartDetector.load")
        return self._learned
