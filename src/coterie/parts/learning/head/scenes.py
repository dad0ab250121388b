"""The training photos as the head needs them: all classes together, and no finer than it looks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument
from coterie._base.warnings import warn
from coterie.parts import boxes
from coterie.parts.head.inputs import CELL, SIZE, extents
from coterie.parts.head.model import QUARTERS, HeadRange
from coterie.parts.learning.image_cache import CachedImage
from coterie.parts.learning.training import Training
from coterie.parts.photo import Photo
from coterie.parts.scales import Scales

_KEPT_BYTES = 400 * 2**20
_RARE = 0.05
"""The finest level suits this quantile of a class's sizes. It finds objects a third smaller too."""
_SMALLER, _CHEAP_CELLS = 0.7, 3000
"""New objects may be smaller, so it goes down to this share of that, while it has so few cells."""
_AFFORDABLE_CELLS = 20_000
"""The finest level of a typical photo has no more, unless it would miss more than tiny objects."""
_TINY = 0.5
"""Only objects under this share of their class's median size are tiny."""
_STILL_FOUND, _NOTICEABLE = 0.6, 0.05
"""Objects under the first share of the finest level's size are missed. So many earn a warning."""
_PER_OCTAVE = 2


class Scene(NamedTuple):
    photo: CachedImage
    boxes: Floats
    labels: Indices
    ignore: Floats
    ignore_labels: Indices
    """The class that each ignored region concerns. One that concerns all is listed for each."""
    kept: bool = False
    """Whether the photo is surely in memory."""
    weight: float = 1.0
    """For how many photos it stands in a round of training."""

    def coarsened(self, scales: Scales) -> Photo:
        """Its photo, with no more detail than the head sees."""
        return self.photo().coarsened(2 * scales.finest(*self.photo.size) / CELL)


def joined(jobs: Sequence[Training]) -> list[Scene]:
    """A scene for each photo, with the boxes of every job's class."""
    scenes = []
    for views in zip(*(job.scenes for job in jobs), strict=True):
        objects, ignore = [view.boxes for view in views], [view.ignore for view in views]
        labels, concerned = (
            np.repeat(np.arange(len(jobs)), list(map(len, some))) for some in (objects, ignore)
        )
        scenes.append(
            Scene(views[0].photo, np.vstack(objects), labels, np.vstack(ignore), concerned)
        )
    return scenes


def head_range(scenes: Sequence[Scene], any_angle: bool) -> HeadRange:
    """Every class is sought from a little under its small objects, but for a few tiny ones."""
    sizes = extents(np.vstack([scene.boxes for scene in scenes]))
    labels = np.concatenate([scene.labels for scene in scenes])
    sides = np.concatenate([np.full(len(s.boxes), np.sqrt(np.prod(s.photo.size))) for s in scenes])

    def smallest(values: Floats, side: float) -> float:
        classes = [np.quantile(values[labels == k], (_RARE, 0.5)) for k in np.unique(labels)]
        affordable, cheap = SIZE * side / np.sqrt([_AFFORDABLE_CELLS, _CHEAP_CELLS])
        rare, median = np.min(classes, axis=0)
        return float(max(np.clip(cheap, _SMALLER * rare, rare), min(affordable, _TINY * median)))

    size, share = smallest(sizes, float(np.median(sides))), smallest(sizes / sides, 1.0)
    scales = Scales(QUARTERS, size / (2 * SIZE), share / (2 * SIZE), _PER_OCTAVE, 0.0)
    return HeadRange(scales, float(np.median(sizes / sides)) / share, any_angle)


def warn_of_unsought(scenes: Sequence[Scene], scales: Scales) -> None:
    """Say so if more than a few of the training objects are too small for the head to find."""
    least = [_STILL_FOUND * 2 * SIZE * scales.finest(*scene.photo.size) for scene in scenes]
    found = np.vstack([scene.boxes for scene in scenes])
    missed = found[extents(found) < np.repeat(least, [len(scene.boxes) for scene in scenes])]
    if len(missed) > _NOTICEABLE * len(found):
        warn(
            f"{len(missed)} of the {len(found)} boxes are tiny beside the rest, and such objects "
            "will not be sought. To find them too, more slowly, detect with ",
            Argument("min_size"),
            f" {np.quantile(extents(missed), 0.25):.0f}.",
        )


def reduced(scenes: Sequence[Scene], scales: Scales, job: Training) -> list[Scene]:
    """The same, with photos cut to the detail that the head sees, so that more stay in memory."""

    def coarser(scene: Scene) -> CachedImage:
        return CachedImage(scene.coarsened(scales), scene.photo.size, scene.photo.tokens)

    kept, room = list(scenes), _KEPT_BYTES
    order = job.random.permutation(len(scenes))
    photos = job.workers.local.stream("Reducing images", coarser, [scenes[k] for k in order])
    for k, photo in zip(order, photos, strict=True):
        if (room := room - photo().nbytes) < 0:
            break
        kept[k] = scenes[k]._replace(photo=photo, kept=True)
    return kept


def nested_share(scenes: Sequence[Scene], cover: float) -> float:
    """The share of objects that lie within another of their class by more than `cover`."""
    nested = [
        ((boxes.covered(s.boxes, s.boxes) > cover) & (s.labels[:, None] == s.labels)).sum(1) > 1
        for s in scenes
    ]
    return float(np.concatenate(nested).mean())
