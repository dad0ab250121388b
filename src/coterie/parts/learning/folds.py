"""The two halves of the training photos. Each is scored by what was learned from the other."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Mask
from coterie.parts import boxes
from coterie.parts.dataset import Dataset
from coterie.parts.learning.training import MIN_EXAMPLES, Training

_SHOWING = 20
"""More photos are scored if fewer than about this many would show the rarest class."""
_OTHER_SHAPE = np.log(1.5)
"""Boxes are of two shapes if their log aspect ratios lie on either side of a gap this wide."""
_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+\.\w+")
"""How Roboflow names the altered copies of a photo, which it lists in no order."""


class Fold(NamedTuple):
    taught: Mask
    held: list[int]
    """The photos to score, none of which is taught."""

    def of(self, job: Training) -> Training:
        """The job with only the taught photos."""
        scenes = [scene for scene, kept in zip(job.scenes, self.taught, strict=True) if kept]
        workers = job.workers.prefixed("On half of the photos. ")
        random = job.random.spawn(1)[0]
        return replace(job, scenes=scenes, workers=workers, random=random, trial=True)


def halves(
    jobs: Sequence[Training], dataset: Dataset, each: int, most: int
) -> tuple[Mask, list[Fold]]:
    """Which classes have enough objects in both halves; and if any has, the two folds.

    A fold scores `each` photos a class, but at `most` so many.
    """
    counts = np.array([[len(scene.boxes) for scene in job.scenes] for job in jobs])
    originals, kinds = _originals(dataset), [row for job in jobs for row in _by_shape(job)]
    first = _first_half(np.array([np.bincount(originals, row) for row in kinds], int))[originals]
    scorable, folds = np.minimum(counts @ first, counts @ ~first) >= MIN_EXAMPLES, []
    for taught in (first, ~first) if scorable.any() else ():
        rest = np.flatnonzero(~taught)
        rarest = np.count_nonzero(counts[scorable][:, rest], axis=1).min()
        scored = min(max(each * scorable.sum(), _SHOWING * len(rest) // rarest), most)
        folds.append(Fold(taught, rest[jobs[0].sample(len(rest), scored)].tolist()))
    return scorable, folds


def _by_shape(job: Training) -> list[Indices]:
    """How many of a class's objects each photo has; or of its tall ones, and of its wide ones.

    Photos are often sorted by view, and each half must learn both.
    """
    shapes = [np.log(np.divide(*boxes.sizes(scene.boxes).T)) for scene in job.scenes]
    common = np.sort(np.concatenate(shapes))[MIN_EXAMPLES - 1 : 1 - MIN_EXAMPLES]
    counts, gaps = np.array(list(map(len, shapes))), np.diff(common)
    if gaps.max(initial=0) < _OTHER_SHAPE:
        return [counts]
    tall = np.array([np.count_nonzero(own <= common[gaps.argmax()]) for own in shapes])
    return [tall, counts - tall]


def _originals(dataset: Dataset) -> Indices:
    """An id for each photo, in their order. Roboflow's copies of a photo share one."""
    copies = (_COPY.fullmatch(entry.place) for entry in dataset.entries)
    names = [copy[1] if copy else f"{k:09}" for k, copy in enumerate(copies)]
    return np.unique(names, return_inverse=True)[1]


def _first_half(counts: Indices) -> Mask:
    """Photos are grouped by their rarest kind of object, and each group is cut in the middle.

    A random split would part neighbouring frames of a video, and so score photos as good as seen.
    """
    rarest = np.argsort(counts.sum(axis=1), kind="stable")
    groups = np.vstack([counts[rarest] > 0, np.ones(counts.shape[1], bool)]).argmax(axis=0)
    first = np.zeros(len(groups), bool)
    for group, weights in enumerate([*counts[rarest], np.ones(len(groups))]):
        own = weights[groups == group]
        first[groups == group] = np.cumsum(own) - own / 2 < own.sum() / 2
    return first
