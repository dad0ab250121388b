"""Calibrating scores, so that 0.5 is a sensible threshold."""

import numpy as np
from scipy.special import logit

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie.parts import boxes
from coterie.parts.ensemble import Ensemble
from coterie.parts.learning.training import LabelledImage, Training
from coterie.parts.model import Calibration, ClassModel
from coterie.parts.scales import SearchRange

_SCENES = 24
_FALSE_ALARMS_A_PHOTO = 0.3
_CAUTION = 0.18
_LEAST_GAP = 0.05


class NothingLearnedError(InputError):
    """The model finds none of its own training objects."""


def calibrate(job: Training, model: ClassModel) -> Calibration:
    """Put the threshold a little above the scores of the training photos' false alarms.

    Halfway would be too high: a model scores the objects that it learned from far better than
    new ones, while false alarms score much the same anywhere.
    """
    ensemble = Ensemble(job.descriptor, [model])

    def scores(scene: LabelledImage) -> tuple[Floats, Floats]:
        """The best score on each object, and the scores of the false alarms."""
        found = ensemble.find(scene.photo(), SearchRange())
        raw = logit(found.scores.clip(1e-15, 1 - 1e-15))
        overlaps = boxes.iou(found.boxes, scene.boxes)
        hits = np.where(overlaps >= 0.5, raw[:, None], -np.inf).max(axis=0, initial=-np.inf)
        return hits[hits > -np.inf], raw[(overlaps < 0.5).all(axis=1) & ~scene.ignores(found.boxes)]

    scenes = [scene for scene, _ in job.sample_scenes(_SCENES)]
    found = job.workers.map("Choosing the threshold", scores, scenes)
    hits, false = (np.concatenate(column) for column in zip(*found, strict=True))
    rank = int(_FALSE_ALARMS_A_PHOTO * len(scenes))
    top = float(np.median(hits)) if len(hits) else -np.inf
    # With too few false alarms to go by, the SVM's margins stand in.
    floor = float(np.sort(false)[::-1][rank]) if len(false) > rank else top - 2
    found_again = np.count_nonzero(hits > floor + _LEAST_GAP)
    check_learned(job, int(found_again), sum(len(scene.boxes) for scene in scenes))
    gap = max(top - floor, _LEAST_GAP)
    return Calibration(floor + _CAUTION * gap, gap / 5)


def check_learned(job: Training, found: int, objects: int, *, refuse: bool = True) -> None:
    advice = "Are the boxes in the right place, on objects that can be seen and look alike?"
    if refuse and not found:
        raise NothingLearnedError(f'nothing could be learned about "{job.name}". {advice}')
    if found < objects / 2:
        job.warn(
            f'The model of "{job.name}" finds only {found} of {objects} of its own training '
            f"objects. {advice}"
        )
