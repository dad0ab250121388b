"""One class's training data, and the views of it that learning takes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie._base.warnings import warn
from coterie.parts import boxes
from coterie.parts.dataset import Label
from coterie.parts.descriptors.base import Descriptor, FeatureMap
from coterie.parts.learning.image_cache import CachedImage
from coterie.parts.learning.recipe import Recipe
from coterie.parts.photo import Frame, Photo
from coterie.parts.scales import Scales
from coterie.parts.tokens import Tokens
from coterie.parts.workers import Task, Workers

MIN_EXAMPLES = 3


class LabelledImage(NamedTuple):
    """A training photo, with one class's boxes and ignored regions."""

    photo: CachedImage
    boxes: Floats
    ignore: Floats

    @property
    def size(self) -> tuple[int, int]:
        return self.photo.size

    @property
    def tokens(self) -> Tokens:
        assert self.photo.tokens is not None
        return self.photo.tokens

    def ignores(self, found: Floats) -> Mask:
        """Whether each box lies mostly within an ignored one."""
        return np.asarray(boxes.covered(found, self.ignore).max(axis=1, initial=0) >= 0.5)


class Example(NamedTuple):
    """One boxed object."""

    scene: LabelledImage
    box: Floats
    step: float
    """Pixels per cell, at the scale that normalises the box."""


class View(NamedTuple):
    """A grid over a photo, and the descriptors of its patches."""

    frame: Frame
    features: FeatureMap


@dataclass(frozen=True, eq=False)
class Training:
    """All that learning one class, or one of its components, works from."""

    name: Label
    recipe: Recipe
    descriptor: Descriptor
    unit: float
    """Normalised pixels per cell."""
    scenes: Sequence[LabelledImage]
    workers: Workers
    random: np.random.Generator
    """Only the main thread may use it. Tasks get generators that are spawned from it."""
    trial: bool = False
    """Whether the model serves only to estimate AP."""

    def warn(self, message: str) -> None:
        if not self.trial:
            warn(message)

    @cached_property
    def examples(self) -> list[Example]:
        return [
            Example(scene, box, self.unit / float(self.recipe.magnification(box)))
            for scene in self.scenes
            for box in scene.boxes
        ]

    @cached_property
    def scales(self) -> Scales:
        steps = np.array([example.step for example in self.examples])
        sides = np.sqrt([math.prod(example.scene.size) for example in self.examples])
        shapes = np.array([boxes.sizes(example.box) / example.step for example in self.examples])
        size = np.exp(np.log(shapes).mean(axis=0))
        step, share = (
            self.recipe.smallest * float(np.quantile(values, 0.01, method="lower"))
            for values in (steps, steps / sides)
        )
        least = self.recipe.smallest * self.recipe.least_share / math.sqrt(size.prod())
        step, share = max(step, least * float(sides.min())), max(share, least)
        return Scales(size, step, share, self.recipe.per_octave, self.recipe.size_prior)

    def features(self, photo: Photo, frame: Frame) -> View:
        return View(frame, self.descriptor.features(photo, frame))

    def frame_around(self, example: Example, step: float | Floats, margin: float) -> Frame:
        """The box and `margin` cells more on every side, as far as the photo goes."""
        size = boxes.sizes(example.box) + 2 * margin * step
        window = boxes.around(boxes.centres(example.box), size)
        return Frame.over(boxes.clipped(window, *example.scene.size), step)

    def sample(self, count: int, most: int) -> Indices:
        """All of ``range(count)``, or a random `most` of it, in order."""
        return np.sort(self.random.permutation(count)[:most])

    def seeded(self, tasks: Sequence[Task]) -> list[tuple[Task, np.random.Generator]]:
        return list(zip(tasks, self.random.spawn(len(tasks)), strict=True))

    def sample_scenes(self, most: int) -> list[tuple[LabelledImage, np.random.Generator]]:
        """Up to `most` photos, each with a generator: if possible, half without objects."""
        order = self.random.permutation(len(self.scenes))
        boxed = [k for k in order if len(self.scenes[k].boxes)]
        empty = [k for k in order if not len(self.scenes[k].boxes)]
        empty = empty[: max(most // 2, most - len(boxed))]
        return self.seeded([self.scenes[k] for k in sorted(empty + boxed[: most - len(empty)])])

    def random_pyramid(
        self, scene: LabelledImage, random: np.random.Generator, cells: int
    ) -> Iterator[View]:
        """Two levels an octave from a random start, each cropped at random to about `cells`."""
        photo, size = scene.photo(), np.array(scene.size, float)
        coarsest = self.scales.coarsest(*scene.size)
        step = min(self.scales.finest(*scene.size) * 2 ** (random.random() / 2), coarsest)
        while step <= coarsest:
            extent = size * min(1.0, step * math.sqrt(cells / size.prod()))
            corner = random.random(2) * (size - extent)
            yield self.features(photo, Frame.over(np.append(corner, corner + extent), step))
            step *= math.sqrt(2)
