"""Held-out photos: each half of the data is scored by what was learned from the other half."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Mask
from coterie.parts.dataset import Dataset
from coterie.parts.detections import Detections
from coterie.parts.ensemble import Ensemble
from coterie.parts.evaluation import Evaluation, scored_against
from coterie.parts.learning.calibration import NothingLearnedError
from coterie.parts.learning.pipeline import learn_class
from coterie.parts.learning.training import MIN_EXAMPLES, LabelledImage, Training
from coterie.parts.model import ClassModel
from coterie.parts.scales import SearchRange
from coterie.parts.workers import Progress, one_blas_thread

_SCORED = 60
"""How many photos of each half are scored, per class."""
_SHOWING = 20
"""More are scored if fewer than about this many would show the rarest class."""
_ENOUGH = 20
"""Once this many objects of every class are scored, the paper's preset skips the second half."""
_COPY = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]+\.\w+")
"""How Roboflow names the altered copies of a photo, which it lists in no order."""


class Fold(NamedTuple):
    taught: Mask
    held: list[int]
    """The photos to score, none of which is taught."""

    def of(self, job: Training) -> Training:
        """The job with only the taught photos."""
        scenes = [scene for scene, kept in zip(job.scenes, self.taught, strict=True) if kept]
        workers = replace(job.workers, progress=_prefixed(job.workers.progress))
        random = job.random.spawn(1)[0]
        return replace(job, scenes=scenes, workers=workers, random=random, trial=True)


def halves(jobs: Sequence[Training], dataset: Dataset) -> tuple[Mask, list[Fold]]:
    """Which classes have enough objects in both halves; and if any has, the two folds."""
    counts = np.array([[len(scene.boxes) for scene in job.scenes] for job in jobs])
    originals = _originals(dataset)
    first = _first_half(np.array([np.bincount(originals, row) for row in counts], int))[originals]
    able, folds = np.minimum(counts @ first, counts @ ~first) >= MIN_EXAMPLES, []
    for taught in (first, ~first) if able.any() else ():
        rest = np.flatnonzero(~taught)
        rarest = np.count_nonzero(counts[able][:, rest], axis=1).min()
        most = max(_SCORED * able.sum(), _SHOWING * len(rest) // rarest)
        folds.append(Fold(taught, rest[jobs[0].sample(len(rest), most)].tolist()))
    return able, folds


@one_blas_thread()
def held_out(jobs: Sequence[Training], dataset: Dataset) -> Evaluation | None:
    """The cross-validated scores of stars alone, for the classes that have enough objects."""
    able, folds = halves(jobs, dataset)
    jobs = [job for job, is_able in zip(jobs, able, strict=True) if is_able]
    scored: list[int] = []
    found: list[Detections] = []
    for fold in folds:
        found += _detect(list(map(fold.of, jobs)), [jobs[0].scenes[k] for k in fold.held])
        scored += fold.held
        if min(sum(len(job.scenes[k].boxes) for k in scored) for job in jobs) >= _ENOUGH:
            break
    if not scored:
        return None
    return scored_against(found, dataset.with_classes([job.name for job in jobs])[scored])


def _originals(dataset: Dataset) -> Indices:
    """An id for each photo, in their order. Roboflow's copies of a photo share one."""
    copies = (_COPY.fullmatch(entry.place) for entry in dataset.entries)
    names = [copy[1] if copy else f"{k:09}" for k, copy in enumerate(copies)]
    return np.unique(names, return_inverse=True)[1]


def _first_half(counts: Indices) -> Mask:
    """Photos are grouped by their rarest class, and each group is cut in the middle.

    A random split would part neighbouring frames of a video, and so score photos as good as seen.
    """
    rarest = np.argsort(counts.sum(axis=1), kind="stable")
    groups = np.vstack([counts[rarest] > 0, np.ones(counts.shape[1], bool)]).argmax(axis=0)
    first = np.zeros(len(groups), bool)
    for group, weights in enumerate([*counts[rarest], np.ones(len(groups))]):
        own = weights[groups == group]
        first[groups == group] = np.cumsum(own) - own / 2 < own.sum() / 2
    return first


def _prefixed(progress: Progress | None) -> Progress | None:
    return progress and (lambda stage, *steps: progress(f"On half of the photos. {stage}", *steps))


def _detect(jobs: Sequence[Training], scenes: Sequence[LabelledImage]) -> list[Detections]:
    models: list[ClassModel] = []
    for job in jobs:
        with contextlib.suppress(NothingLearnedError):
            models += learn_class(job)
    if not models:
        none = np.zeros(0)
        empty = Detections(none.reshape(0, 4), none, none.astype(str), none.reshape(0, 0, 4), none)
        return [empty] * len(scenes)
    ensemble = Ensemble(jobs[0].descriptor, models)
    find = partial(ensemble.find, reach=SearchRange())
    return jobs[0].workers.map("Scoring", lambda scene: find(scene.photo()), scenes)
