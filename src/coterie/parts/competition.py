"""Classes compete: the candidates of the head and of the stars are scored on one scale.

A candidate's score mixes the head's support for its class with its star's score, if the class has
a star that searches. Of candidates that overlap, only the best survives, whatever its class.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from coterie._base.arrays import Floats, Indices, Mask
from coterie.parts import boxes
from coterie.parts.detections import Detections
from coterie.parts.head.votes import Votes

MAX_DETECTIONS = 3000
"""The most that are reported in one image."""
_WEAK_DETECTIONS = 100
"""How many of those may be below the threshold."""
_SEEDS_OVERLAP = 0.6
_SAME_CLASS, _OTHER_CLASS = 0.45, 0.55
"""A box is dropped if its IoU with a better one is above this."""
_SAME_OBJECT = 0.5
_SMALLER_THAN_SOUGHT = 0.8


class Candidates(NamedTuple):
    """Each has a class, and the head's and the star's opinion of it."""

    labels: Indices
    boxes: Floats
    angles: Floats
    support: Floats
    star_boxes: Floats
    star_scores: Floats
    """Log odds. NaN where no star sought such an object."""

    @classmethod
    def join(cls, some: list["Candidates"]) -> "Candidates":
        return cls._make(map(np.concatenate, zip(*some, strict=True)))

    def take(self, which: Indices | Mask) -> "Candidates":
        return Candidates._make(column[which] for column in self)


class StarSearch(NamedTuple):
    """What a class's stars found in a photo."""

    found: Detections
    smallest: float
    """The root of the area of the smallest box that they sought."""


def gather(votes: Votes, stars: Mapping[int, StarSearch]) -> Candidates:
    """The head's best boxes with their likeliest class, and the boxes of each class's stars."""
    best = votes.chances.max(axis=1)
    seeds = boxes.suppress(votes.boxes, best, _SEEDS_OVERLAP, 1.0, 2 * MAX_DETECTIONS)
    where, angles, support = votes.pooled(votes.boxes[seeds])
    unsought = np.full(len(where), np.nan)
    own = Candidates(support.argmax(axis=1), where, angles, support.max(axis=1), where, unsought)
    groups = [own.take(~np.isin(own.labels, list(stars)))]
    for label, (found, smallest) in stars.items():
        ours, scores = own.take(own.labels == label), logit(found.scores.clip(1e-15, 1 - 1e-15))
        if len(found):
            ours = _judged_by_star(ours, found.boxes, scores, smallest)
        where, _, support = votes.pooled(found.boxes)
        labels, angles = np.full(len(found), label), -np.radians(found.angles)
        groups += [ours, Candidates(labels, where, angles, support[:, label], found.boxes, scores)]
    return Candidates.join(groups)


def _judged_by_star(ours: Candidates, found: Floats, scores: Floats, smallest: float) -> Candidates:
    """Each gets the star's best detection of the same object, or else its lowest score."""
    same = boxes.iou(ours.boxes, found) > _SAME_OBJECT
    best, matched = same.argmax(axis=1), np.asarray(same.any(axis=1))
    sought = boxes.areas(ours.boxes) >= (_SMALLER_THAN_SOUGHT * smallest) ** 2
    return ours._replace(
        star_boxes=np.where(matched[:, None], found[best], ours.boxes),
        star_scores=np.where(matched, scores[best], np.where(sought, scores.min(), np.nan)),
    )


class Winners(NamedTuple):
    """Best first."""

    labels: Indices
    boxes: Floats
    margins: Floats
    """How far each scores above its class's threshold."""
    angles: Floats


@dataclass(frozen=True, eq=False)
class Competition:
    """The arrays have an entry for each class."""

    star_weights: Floats
    """The stars' share of a score. With 0 they do not search, and only place the parts."""
    thresholds: Floats
    cover: float
    """A box is dropped if a better one of its class holds more than this share of it."""

    def mixed(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """Each candidate's box and score."""
        sought = ~np.isnan(candidates.star_scores)
        weights = self.star_weights[candidates.labels] * sought
        where = candidates.boxes + weights[:, None] * (candidates.star_boxes - candidates.boxes)
        stars = np.where(sought, candidates.star_scores, 0)
        return where, (1 - weights) * candidates.support + weights * stars

    def survivors(self, labels: Indices, where: Floats, scores: Floats) -> Indices:
        """Non-maximum suppression within each class, and then among all."""
        kept = [np.zeros(0, np.int64)]
        for label in np.unique(labels):
            own, limits = np.flatnonzero(labels == label), (_SAME_CLASS, self.cover, MAX_DETECTIONS)
            kept.append(own[boxes.suppress(where[own], scores[own], *limits)])
        rivals = np.concatenate(kept)
        return rivals[boxes.suppress(where[rivals], scores[rivals], _OTHER_CLASS, 1.0, len(rivals))]

    def winners(self, candidates: Candidates) -> Winners:
        where, scores = self.mixed(candidates)
        kept = self.survivors(candidates.labels, where, scores)
        margins = scores - self.thresholds[candidates.labels]
        room = min(np.count_nonzero(margins[kept] >= 0) + _WEAK_DETECTIONS, MAX_DETECTIONS)
        kept = kept[np.argsort(-margins[kept], kind="stable")[:room]]
        return Winners(candidates.labels[kept], where[kept], margins[kept], candidates.angles[kept])
