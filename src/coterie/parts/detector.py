"""The `PartDetector` class."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from coterie._base import files
from coterie._base.arguments import finite_number
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.images import ImageLike
from coterie._base.warnings import collected
from coterie.parts import storage
from coterie.parts.checksums import checksums
from coterie.parts.dataset import Dataset, Label
from coterie.parts.detections import Detections
from coterie.parts.ensemble import Ensemble
from coterie.parts.evaluation import Evaluation
from coterie.parts.fused import FusedEnsemble
from coterie.parts.learning.recipe import Options
from coterie.parts.model import THRESHOLD, checked_threshold
from coterie.parts.scales import SearchRange
from coterie.parts.searching import ImageSearch, Outcome
from coterie.parts.workers import Progress, Workers, one_blas_thread


class PartDetector:
    """Finds objects, and their parts, after learning from a few dozen boxed photos.

    Parts are cliques of like patches, one from each training object, as in Wang et al. (NIPS
    2011). Beside them, one small network scores, names and boxes the objects of all classes.
    Lengths below are in normalised pixels: every box is scaled to an area of 30,000.

    Parameters
    ----------
    preset
        ``"default"``, or ``"paper"`` for the paper's own system, which is slower and weaker.
    descriptor
        ``"hog"``, the default; ``"deep"``, which adds a pretrained network and is also called
        ``"dinov2"``; or ``"feature-context"``, the paper's.
    network
        A DINOv2 model's name on Hugging Face, or its folder. By default facebook/dinov2-small.
    parts
        How many parts to learn, at most.
    components
        Into how many shapes or views to divide each class, at most. By default up to three,
        where the objects fall into clearly distinct groups.
    part_distance
        The least mean distance between two parts.
    box_height
        Scale boxes to this height instead of to one area.
    mirror
        Whether an object and its mirror image are the same thing. The paper never mirrors.
    rotations
        Whether `detect` seeks turned objects, unless it is told otherwise. Objects that lie at
        every angle in training are found at every angle without this.
    max_angle
        The same, up to so many degrees either way.
    seed
        A seed gives the same model on any number of threads.
    threads
        By default one per core.
    device
        Where PyTorch runs the network, such as ``"cuda"``.

    Attributes
    ----------
    estimate
        After ``fit(..., estimate=True)``: the scores on held-out training images, for the classes
        that have enough objects. Otherwise None.
    warnings
        The `CoterieWarning`s that the last `fit` gave.
    """

    def __init__(
        self,
        preset: str = "default",
        *,
        descriptor: str | None = None,
        network: str | os.PathLike[str] | None = None,
        parts: int | None = None,
        components: int | None = None,
        part_distance: float | None = None,
        box_height: float | None = None,
        mirror: bool = True,
        rotations: bool = False,
        max_angle: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        name = None if network is None else str(network)
        self._options = Options(
            preset, descriptor, parts, part_distance, box_height, mirror, seed, components, name
        ).checked()
        self._threads, self._device = Workers.of(threads).threads, str(device)
        self._max_angle = _max_angle(rotations, max_angle, usual=0.0)
        self._learned: Ensemble | FusedEnsemble | None = None
        self._learned_with: Any = None
        self._photos = frozenset[int]()
        self.estimate: Evaluation | None = None
        self.warnings: tuple[CoterieWarning, ...] = ()

    def fit(
        self,
        images: Dataset | Iterable[ImageLike],
        boxes: Iterable[Any] | None = None,
        classes: str | Iterable[Any] | None = None,
        ignore: Iterable[Any] | None = None,
        *,
        estimate: bool = False,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> PartDetector:
        """Learn every class of a `Dataset`, or of the arguments that make one. Return self.

        Parameters
        ----------
        estimate
            Keep in `PartDetector.estimate` how each half of the images scored under a model of
            the other half. It changes no model, and takes no time but with the paper's preset.
        progress
            Called with a stage's name, its steps done and its steps in all.
        executor
            Runs the work in place of local threads.

        Raises
        ------
        InputError
            Before any long work, naming each unreadable image and each bad box.
        """
        if isinstance(images, str | os.PathLike):
            raise InputError(
                Argument("images"), ": found one path; coterie.formats.read_dataset reads boxes"
            )
        if not isinstance(images, Dataset):
            images = Dataset(images, boxes, classes, ignore)  # type: ignore[arg-type]
        elif not (boxes is None and classes is None and ignore is None):
            raise InputError(
                Argument("boxes"), ": a Dataset has its own boxes, classes and ignored boxes"
            )
        with collected() as issued:
            estimated = fit_classes(self, images, Workers.of(self._threads, progress, executor))
            self.estimate = estimated() if estimate else None
        self.warnings = tuple(issued)
        return self

    def detect(
        self,
        image: ImageLike,
        *,
        threshold: float = THRESHOLD,
        min_size: float | None = None,
        rotations: bool | None = None,
        max_angle: float | None = None,
        executor: Executor | None = None,
    ) -> Detections:
        """The objects in an image: a path, or an array in RGB order.

        Parameters
        ----------
        threshold
            The least score, from 0 to 1. Learning scales each class so that at 0.5 its
            count is right on held-out photos. Use 0 to evaluate.
        min_size
            The smallest object to seek, as the square root of its box's area in pixels. By default
            a little under the smallest in training. Time grows as its inverse square.
        rotations
            Whether to seek objects turned in the plane. By default, as the detector was made.
        max_angle
            Seek objects turned by up to this many degrees either way, whatever `rotations` says.
        executor
            Runs the search. One image is one task, so this pays only in `detect_all`.
        """
        search = image_search(self, threshold, min_size, rotations, max_angle)
        if executor is not None:
            (outcome,) = search.through([image], Workers.of(1, None, executor))
        else:
            with one_blas_thread():
                (outcome,) = search.among([image], self._threads)
        return _found(outcome)

    def detect_all(
        self,
        images: Iterable[ImageLike],
        *,
        threshold: float = THRESHOLD,
        min_size: float | None = None,
        rotations: bool | None = None,
        max_angle: float | None = None,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> Iterator[Detections]:
        """`detect` for each image in turn, on all threads, holding only a few images at a time."""
        if isinstance(images, Dataset):
            raise InputError(
                Argument("images"), ": expected a list of images, found a Dataset; give its .images"
            )
        one_array = isinstance(images, np.ndarray) and (
            images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)
        )
        if one_array or isinstance(images, str | os.PathLike) or not isinstance(images, Iterable):
            found = type(images).__name__
            raise InputError(
                Argument("images"),
                f": expected a list of images, found one {found}; detect takes one image",
            )
        search = image_search(self, threshold, min_size, rotations, max_angle)
        return map(_found, search.through(images, Workers.of(self._threads, progress, executor)))

    @property
    def class_names(self) -> list[Label]:
        """The classes that it has learned."""
        return list(ensemble_of(self).names)

    def save(self, path: str | os.PathLike[str], *, thumbnails: bool = False) -> None:
        """Write one versioned file. It holds no local path, and by default no picture.

        With `thumbnails` it holds small pictures of up to ten training objects of each
        component, on which a report shows the parts.
        """
        stored = storage.Stored(
            self._learned_with, ensemble_of(self), self._max_angle, self._photos
        )
        files.write_bytes(path, storage.pack(stored, thumbnails=thumbnails))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        threads: int | None = None,
        device: str = "cpu",
        network: str | os.PathLike[str] | None = None,
    ) -> PartDetector:
        """Open a file written by `save`. Calling `fit` on the result learns with its settings.

        `network` is a name or a folder that has the DINOv2 weights that it learned with. It is
        needed if they came from a folder, whose path the file does not hold.
        """
        detector, name = cls(threads=threads, device=device), str(network) if network else None
        stored = storage.unpack(files.read_bytes(path), str(path), str(device), name)
        detector._learned_with, detector._learned, detector._max_angle, detector._photos = stored
        with suppress(TypeError, InputError):  # Detection needs none of them.
            options = Options(**stored.options)
            detector._options = (options._replace(network=name) if name else options).checked()
        return detector

    def __repr__(self) -> str:
        if self._learned is None:
            return "<PartDetector that has not learned yet>"
        return f"<PartDetector of {', '.join(map(str, self.class_names))}>"


@one_blas_thread()
def fit_classes(
    detector: PartDetector,
    dataset: Dataset,
    workers: Workers,
    checked: Callable[[], object] = lambda: None,
) -> Callable[[], Evaluation | None]:
    """`PartDetector.fit` up to the estimate. What this returns gives that, training if it must.

    `checked` is called once the data has passed its checks, before the long work.
    """
    from coterie.parts.learning.estimate import held_out
    from coterie.parts.learning.fusion import learn_fused
    from coterie.parts.learning.pipeline import learn_class
    from coterie.parts.learning.preparation import prepare

    options = detector._options
    jobs = prepare(dataset, options.recipe(), workers, options.seed, detector._device, checked)
    photos = frozenset(checksums(dataset))
    learned: Ensemble | FusedEnsemble
    estimated: Callable[[], Evaluation | None]
    if jobs[0].recipe.as_published:
        learned = Ensemble(jobs[0].descriptor, [m for job in jobs for m in learn_class(job)])
        estimated = partial(held_out, jobs, dataset)
    else:
        learned, estimate = learn_fused(jobs, dataset)
        estimated = lambda: estimate  # noqa: E731
    detector._learned, detector._learned_with = learned, options._asdict()
    detector._photos = photos
    return estimated


def forecast(
    detector: PartDetector, dataset: Dataset, workers: Workers, *, estimate: bool
) -> tuple[float, float]:
    """About how many seconds `PartDetector.fit` will take, at least and at most."""
    from coterie.parts.learning.forecast import seconds_to_learn

    recipe, on_cpu = detector._options.recipe(), detector._device == "cpu"
    return seconds_to_learn(dataset, recipe, workers.threads, estimate=estimate, on_cpu=on_cpu)


def learned_from(detector: PartDetector, dataset: Dataset) -> int:
    """How many of these photos are files that it learned from."""
    return sum(checksum in detector._photos for checksum in checksums(dataset))


def ensemble_of(detector: PartDetector) -> Ensemble | FusedEnsemble:
    if detector._learned is None:
        raise InputError("this detector has not learned yet: call fit, or PartDetector.load")
    return detector._learned


def image_search(
    detector: PartDetector,
    threshold: float,
    min_size: float | None,
    rotations: bool | None,
    max_angle: float | None,
) -> ImageSearch:
    """Check the arguments of `PartDetector.detect`."""
    ensemble, threshold = ensemble_of(detector), checked_threshold(threshold)
    if min_size is not None:
        min_size = finite_number(min_size, "min_size", positive=True)
    max_angle = _max_angle(rotations, max_angle, usual=detector._max_angle)
    return ImageSearch(ensemble, SearchRange(min_size, max_angle), threshold)


def _max_angle(rotations: bool | None, max_angle: float | None, usual: float) -> float:
    if rotations not in (None, True, False):
        raise InputError(Argument("rotations"), f": expected True or False, found {rotations!r}")
    if max_angle is None:
        return usual if rotations is None else 180.0 * bool(rotations)
    if not 0 <= (degrees := finite_number(max_angle, "max_angle")) <= 180:
        raise InputError(Argument("max_angle"), f": expected 0 to 180 degrees, found {degrees:g}")
    return degrees


def _found(outcome: Outcome) -> Detections:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome.found
