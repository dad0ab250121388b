"""What the head and the stars find on photos that they did not learn from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask
from coterie.parts.assignment import IGNORED, LEAST_OVERLAP, claims_in_class
from coterie.parts.competition import Candidates, Competition, StarSearch, gather
from coterie.parts.dataset import Dataset, Entry, Label
from coterie.parts.ensemble import Ensemble
from coterie.parts.evaluation import Evaluation, scored_against
from coterie.parts.fused import star_searches, without_parts
from coterie.parts.head.model import Head
from coterie.parts.head.votes import Votes
from coterie.parts.learning.folds import Fold
from coterie.parts.learning.image_cache import CachedImage
from coterie.parts.learning.pipeline import learn_stars
from coterie.parts.learning.thresholds import (
    STAR_GAIN,
    USUAL_STAR_WEIGHT,
    count_thresholds,
    star_weight,
)
from coterie.parts.learning.training import Training
from coterie.parts.model import Calibration
from coterie.parts.scales import SearchRange

_USUAL_SUPPORT = 1.0
_POOR, _FAR_BEHIND = 0.3, 0.6
"""Stars are given up if their AP on the first half is under this, or this share of the head's."""


class Validation:
    """Held-out photos, with the votes of each fold's head. Stars are added class by class."""

    def __init__(
        self,
        jobs: Sequence[Training],
        dataset: Dataset,
        folds: Sequence[Fold],
        heads: Sequence[Head],
    ) -> None:
        self._jobs, self._folds, self._names = jobs, folds, [job.name for job in jobs]
        self._dataset = dataset[[k for fold in folds for k in fold.held]]
        tasks = [
            (head, jobs[0].scenes[k].photo)
            for head, fold in zip(heads, folds, strict=True)
            for k in fold.held
        ]
        self._votes = jobs[0].workers.map("Scoring held-out photos", _vote, tasks)
        self._candidates = [gather(votes, {}) for votes in self._votes]

    def scored(self, competition: Competition, scorable: Mask) -> Evaluation | None:
        """The scores of the classes that are `scorable`, if these photos show any of them."""
        shown = self._dataset.class_names
        names = [name for name in compress(self._names, scorable) if name in shown]
        if not names:
            return None
        found = [without_parts(competition.winners(one), self._names) for one in self._candidates]
        return scored_against(found, self._dataset.with_classes(names))

    def try_stars(
        self, label: int, head_ap: float, usual: Competition
    ) -> tuple[float, Calibration]:
        """Train a class's stars on each half. Return their weight, and their scores' scale."""
        job, searches = self._jobs[label], list[StarSearch]()
        for fold in self._folds:
            trial = fold.of(job)
            search = partial(_search, Ensemble(job.descriptor, learn_stars(trial)))
            searches += trial.workers.map(
                "Scoring", search, [job.scenes[k].photo for k in fold.held]
            )
            seen = self._dataset.with_classes([job.name])[: len(searches)]
            if seen.class_names:
                ap = scored_against([search.found for search in searches], seen).ap50
                if ap < max(_POOR, _FAR_BEHIND * head_ap):
                    return 0.0, Calibration()
        found = [gather(v, {label: s}) for v, s in zip(self._votes, searches, strict=True)]
        found = [some.take(some.labels == label) for some in found]
        # The stars' scores are put on the head's scale: true objects get what a good head gives.
        on_objects = self._judged(found, label, usual)
        if not len(on_objects := on_objects[on_objects[:, 2] > 0]):
            return 0.0, Calibration()
        middle = float(on_objects[:, 1].mean()) - _USUAL_SUPPORT / STAR_GAIN
        found = [
            some._replace(star_scores=STAR_GAIN * (some.star_scores - middle)) for some in found
        ]
        mixed = replace(usual, star_weights=np.full(len(self._jobs), USUAL_STAR_WEIGHT))
        support, stars, hits = self._judged(found, label, mixed).T
        if weight := star_weight(support, stars, hits > 0):
            self._candidates = [
                Candidates.join([old.take(old.labels != label), new])
                for old, new in zip(self._candidates, found, strict=True)
            ]
        return weight, Calibration(middle, 1 / STAR_GAIN)

    def thresholds(self, competition: Competition, scorable: Mask) -> Floats:
        """Those at which the counts are right. A class that is not `scorable` takes the others'."""
        rows = [np.zeros((0, 3))]
        for candidates, entry in zip(self._candidates, self._dataset.entries, strict=True):
            where, scores = competition.mixed(candidates)
            kept = competition.survivors(candidates, where, scores)
            for label in np.unique(candidates.labels[kept]):
                own = kept[candidates.labels[kept] == label]
                claims = _claims(where[own], entry, self._names[label])
                judged = np.column_stack([candidates.labels[own], scores[own], claims >= 0])
                rows.append(judged[claims != IGNORED])
        labels, scores, hits = np.vstack(rows).T
        objects = [sum(len(e.objects(name)) for e in self._dataset.entries) for name in self._names]
        return count_thresholds(
            labels.astype(int), scores, hits > 0, np.multiply(objects, scorable)
        )

    def _judged(self, found: Sequence[Candidates], label: int, competition: Competition) -> Floats:
        """The support, star score and truth of each candidate that survives and has both."""
        rows = []
        for some, entry in zip(found, self._dataset.entries, strict=True):
            where, scores = competition.mixed(some)
            kept = competition.survivors(some, where, scores)
            claims = _claims(where[kept], entry, self._names[label])
            judged = np.column_stack([some.own_support[kept], some.star_scores[kept], claims >= 0])
            rows.append(judged[(claims != IGNORED) & ~np.isnan(judged[:, 1])])
        return np.vstack(rows)


def _claims(found: Floats, entry: Entry, name: Label) -> Indices:
    return np.asarray(claims_in_class(found, entry, name, np.array([LEAST_OVERLAP]))[0])


def _vote(task: tuple[Head, CachedImage]) -> Votes:
    return task[0].votes(task[1](), SearchRange())


def _search(stars: Ensemble, photo: CachedImage) -> StarSearch:
    return star_searches(stars, stars.names, photo(), SearchRange())[0]
