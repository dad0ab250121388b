"""The default's learning, in order: the head on halves, trials of stars, and then both on all.

Each of the head's two networks first learns from one half of the photos. What they find on the
other half sets the thresholds, says which classes need stars that search, and gives the estimate.
Both then go on with all photos, so that no step is wasted.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Mask
from coterie.parts import boxes
from coterie.parts.assignment import LEAST_OVERLAP
from coterie.parts.competition import Competition
from coterie.parts.dataset import Dataset, Label
from coterie.parts.evaluation import Evaluation
from coterie.parts.fused import FusedEnsemble
from coterie.parts.head.model import Head
from coterie.parts.learning.calibration import NothingLearnedError, check_learned
from coterie.parts.learning.folds import halves
from coterie.parts.learning.head.scenes import joined, nested_share
from coterie.parts.learning.head.training import MEMBERS, HeadTraining, steps_for
from coterie.parts.learning.pipeline import learn_class, learn_parts, learn_stars
from coterie.parts.learning.thresholds import STAR_GAIN, USUAL_STAR_WEIGHT, USUAL_THRESHOLD
from coterie.parts.learning.training import LabelledImage, Training
from coterie.parts.learning.validation import Validation
from coterie.parts.model import THRESHOLD, Calibration, ClassModel
from coterie.parts.photo import Frame
from coterie.parts.scales import SearchRange

_CROWD, _CROWD_A_PHOTO = 100, 3
_SCORED, _MOST_SCORED = 60, 400
"""How many photos of each half are scored, per class and in all."""
_GOOD_ENOUGH, _MORE_MISSES = 0.88, 3
"""Stars are tried unless the head would reach this AP even with so many more misses."""
_PATIENCE = 2
"""No more classes are tried once stars have failed for so many more than they have helped."""
_FEW_SHOT_BONUS = 1.0
"""A head that saw only a few objects gives new ones little support. The stars make this up."""
_POOR, _CHECKED = 0.3, 6
"""A class whose estimate is under this AP is sought in so many of its own photos."""
_COVER, _NESTED = 0.7, 0.02
"""A box within a better one is dropped, unless over this share of the training boxes lie so."""


class _Tuning(NamedTuple):
    """What the held-out photos say."""

    competition: Competition
    star_scales: dict[Label, Calibration]
    """For each class whose stars search: what puts their scores on the head's scale."""
    estimate: Evaluation | None = None


def learn_fused(
    jobs: Sequence[Training], dataset: Dataset
) -> tuple[FusedEnsemble, Evaluation | None]:
    """The detector, and its held-out scores for the classes that have enough objects."""
    scenes, count = joined(jobs), len(jobs)
    training = HeadTraining.of(jobs[0], scenes, count)
    steps = steps_for(sum(len(scene.boxes) for scene in scenes), len(scenes))
    cover = _COVER if nested_share(scenes, _COVER) <= _NESTED else 1.0
    tuning = _Tuning(Competition(np.zeros(count), np.full(count, USUAL_THRESHOLD), cover), {})
    members, (scorable, folds) = training.untrained(), halves(jobs, dataset, _SCORED, _MOST_SCORED)
    if folds:
        taught = [np.flatnonzero(fold.taught).tolist() for fold in folds]
        members = training.trained("Training the head on halves", members, taught, steps)
        heads = [Head((member,), training.range) for member in members]
        tuning = _tuned(Validation(jobs, dataset, folds, heads), jobs, scorable, tuning.competition)
    everything = [range(len(scenes))] * MEMBERS
    members = training.trained("Training the head", members, everything, steps)
    models, competition = _stars(jobs, scorable, tuning)
    head = Head(tuple(members), training.range)
    fused = FusedEnsemble(jobs[0].descriptor, models, head, competition)
    _check(fused, jobs, tuning.estimate)
    return fused, tuning.estimate


def _tuned(
    validation: Validation, jobs: Sequence[Training], scorable: Mask, usual: Competition
) -> _Tuning:
    alone, weights, scales = validation.scored(usual, scorable), usual.star_weights.copy(), {}
    patience = _PATIENCE
    for k, job in enumerate(jobs):
        curve = alone.classes.get(job.name) if alone and patience else None
        if curve and may_search(job) and curve.ap50 - _MORE_MISSES / curve.objects < _GOOD_ENOUGH:
            weights[k], scale = validation.try_stars(k, curve.ap50, usual)
            patience += 1 if weights[k] else -1
            if weights[k]:
                scales[job.name] = scale
    competition = replace(usual, star_weights=weights)
    competition = replace(competition, thresholds=validation.thresholds(competition, scorable))
    return _Tuning(competition, scales, validation.scored(competition, scorable))


def _stars(
    jobs: Sequence[Training], scorable: Mask, tuning: _Tuning
) -> tuple[list[ClassModel], Competition]:
    """The stars of every class, from all photos. Those that need not search train less."""
    competition, models = tuning.competition, list[ClassModel]()
    weights = competition.star_weights.copy()
    for k, job in enumerate(jobs):
        own = []
        if scale := tuning.star_scales.get(job.name):
            own = [replace(model, calibration=scale) for model in learn_stars(job)]
        elif not scorable[k] and may_search(job):
            own = _untried_stars(job, competition.thresholds[k] + _FEW_SHOT_BONUS)
            weights[k] = USUAL_STAR_WEIGHT * bool(own)
        models += own or learn_parts(job)
    return models, replace(competition, star_weights=weights)


def may_search(job: Training) -> bool:
    """Whether stars could seek a class quickly: its objects are not tiny, nor a crowd."""
    shares = [boxes.areas(one.box) / np.prod(one.scene.size) for one in job.examples]
    large = np.median(shares) >= job.recipe.least_share**2
    return bool(large) and not is_crowd(len(shares), len(job.scenes))


def is_crowd(objects: int, photos: int) -> bool:
    """The head learns as much from a crowd as stars do, which would take long over it."""
    return objects >= max(_CROWD, _CROWD_A_PHOTO * photos)


def _untried_stars(job: Training, threshold: float) -> list[ClassModel]:
    """With no photos to hold out, the training photos' false alarms set the stars' scale."""
    try:
        models = learn_class(job)
    except NothingLearnedError:
        return []
    middles = [model.calibration.middle - threshold / STAR_GAIN for model in models]
    return [
        replace(model, calibration=Calibration(middle, 1 / STAR_GAIN))
        for model, middle in zip(models, middles, strict=True)
    ]


def _check(fused: FusedEnsemble, jobs: Sequence[Training], estimate: Evaluation | None) -> None:
    """Warn of classes that are missed on their own training photos, and refuse if all are."""
    curves = estimate.classes if estimate else {}
    weak = [job for job in jobs if job.name not in curves or curves[job.name].ap50 < _POOR]
    counts = [_found_again(fused, job) for job in weak]
    hopeless = len(weak) == len(jobs) and not any(found for found, _ in counts)
    for job, (found, objects) in zip(weak, counts, strict=True):
        check_learned(job, found, objects, refuse=hopeless)


def _found_again(fused: FusedEnsemble, job: Training) -> tuple[int, int]:
    """How many objects are found, and how many there are, in a few of a class's photos."""

    def hits(scene: LabelledImage) -> int:
        photo = scene.photo()
        if not np.ptp(photo.view(Frame.over(photo.window, max(scene.size) / 64), 1), (0, 1)).any():
            return 0  # On a blank photo, the head can learn only where the box lies.
        found = fused.find(photo, SearchRange(), THRESHOLD)
        overlaps = boxes.iou(found.boxes[found.classes == job.name], scene.boxes)
        return int((overlaps >= LEAST_OVERLAP).any(axis=0).sum())

    boxed = [scene for scene in job.scenes if len(scene.boxes)]
    scenes = [boxed[k] for k in job.sample(len(boxed), _CHECKED)]
    return sum(job.workers.map("Checking", hits, scenes)), sum(len(s.boxes) for s in scenes)
