"""The paper's preset estimates its AP by learning again from each half of the photos."""

import contextlib
from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np

from coterie.parts.dataset import Dataset
from coterie.parts.detections import Detections
from coterie.parts.ensemble import Ensemble
from coterie.parts.evaluation import Evaluation, scored_against
from coterie.parts.learning.calibration import NothingLearnedError
from coterie.parts.learning.folds import halves
from coterie.parts.learning.pipeline import learn_class
from coterie.parts.learning.training import LabelledImage, Training
from coterie.parts.model import ClassModel
from coterie.parts.scales import SearchRange
from coterie.parts.workers import one_blas_thread

_SCORED = 100
"""How many photos of each half are scored, per class."""
_ENOUGH, _ENOUGH_WITH_TOKENS = 20, 80
"""Once so many objects of every class are scored, the second half is not worth its time."""


@one_blas_thread()
def held_out(jobs: Sequence[Training], dataset: Dataset) -> Evaluation | None:
    """The cross-validated scores of stars alone, for the classes that have enough objects."""
    scorable, folds = halves(jobs, dataset, _SCORED, len(dataset))
    enough = _ENOUGH_WITH_TOKENS if jobs[0].scenes[0].photo.tokens else _ENOUGH
    jobs = list(compress(jobs, scorable))
    scored: list[int] = []
    found: list[Detections] = []
    for fold in folds:
        found += _detect(list(map(fold.of, jobs)), [jobs[0].scenes[k] for k in fold.held])
        scored += fold.held
        if min(sum(len(job.scenes[k].boxes) for k in scored) for job in jobs) >= enough:
            break
    if not scored:
        return None
    return scored_against(found, dataset.with_classes([job.name for job in jobs])[scored])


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
