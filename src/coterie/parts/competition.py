"""Classes compete: the candidates of the head and of the stars are scored on one scale.

A candidate's score mixes the head's support for its class with its star's score, if the class has
a star that searches. Of candidates that overlap, only the best survives, whatever its class.
Its second guess, if it has one, is listed with a very low score.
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

_MOST = 3000
"""The most that are reported in one image."""
_WEAK_DETECTIONS = 100
"""How many of those may score under 0.1."""
_SEEDS_OVERLAP = 0.6
_SAME_CLASS, _OTHER_CLASS = 0.45, 0.55
"""A box is dropped if its IoU with a better one is above this."""
_WEAK = -2.3
"""A margin under this is a score under 0.1."""
_LEAST_SECOND_GUESS = -7.0
"""The support that a second guess needs."""
_TURNED_PRIOR = -1.0
"""Most things stand upright, and the upright view gives a round one its tightest box."""
_SAME_OBJECT = 0.5
_SMALLER_THAN_SOUGHT = 0.8


class Candidates(NamedTuple):
    """Each has a class, and the head's and the star's opinion of it."""

    labels: Indices
    boxes: Floats
    angles: Floats
    support: Floats
    """The head's, for every class: (candidates, classes)."""
    star_boxes: Floats
    star_scores: Floats
    """Log odds. NaN where no star sought such an object."""

    @property
    def own_support(self) -> Floats:
        return np.asarray(self.support[np.arange(len(self.labels)), self.labels])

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


def gather(votes: Votes, stars: Mapping[int, StarSearch], angle: float = 0.0) -> Candidates:
    """The head's best boxes with their likeliest class, and the boxes of each class's stars.

    Both come from one view of the photo, turned by `angle`.
    """
    best = votes.probabilities.max(axis=1)
    seeds = boxes.suppress(votes.boxes, best, _SEEDS_OVERLAP, 1.0, 2 * _MOST)
    where, support = votes.pooled(votes.boxes[seeds])
    angles, unsought = np.full(len(where), angle), np.full(len(where), np.nan)
    own = Candidates(support.argmax(axis=1), where, angles, support, where, unsought)
    groups = [own.take(~np.isin(own.labels, list(stars)))]
    for label, (found, smallest) in stars.items():
        ours, scores = own.take(own.labels == label), logit(found.scores.clip(1e-15, 1 - 1e-15))
        if len(found):
            ours = _judged_by_star(ours, found.boxes, scores, smallest)
        where, support = votes.pooled(found.boxes)
        labels, angles = np.full(len(found), label), np.full(len(found), angle)
        groups += [ours, Candidates(labels, where, angles, support, found.boxes, scores)]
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

    def take(self, which: Indices) -> "Winners":
        return Winners._make(column[which] for column in self)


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
        # A box that few votes agree on says little, so it hardly moves a star's.
        pull = (1 - weights) * np.exp(candidates.own_support.clip(max=0))
        shares = np.where(weights > 0, 1 - pull, 0)
        where = candidates.boxes + shares[:, None] * (candidates.star_boxes - candidates.boxes)
        stars = np.where(sought, candidates.star_scores, 0)
        scores = (1 - weights) * candidates.own_support + weights * stars
        return where, scores + _TURNED_PRIOR * (candidates.angles != 0)

    def survivors(self, candidates: Candidates, where: Floats, scores: Floats) -> Indices:
        """Non-maximum suppression within each class, and then among all."""
        labels, angles, kept = candidates.labels, candidates.angles, [np.zeros(0, np.int64)]
        if angles.any():  # A turned box's corners swell the upright one that holds it.
            swelling = abs(np.cos(angles)) + abs(np.sin(angles))
            where = boxes.around(boxes.centres(where), boxes.sizes(where) / swelling[:, None])
        for label in np.unique(labels):
            own, limits = np.flatnonzero(labels == label), (_SAME_CLASS, self.cover, _MOST)
            kept.append(own[boxes.suppress(where[own], scores[own], *limits)])
        rivals = np.concatenate(kept)
        return rivals[boxes.suppress(where[rivals], scores[rivals], _OTHER_CLASS, 1.0, len(rivals))]

    def winners(self, candidates: Candidates) -> Winners:
        where, scores = self.mixed(candidates)
        kept = self.survivors(candidates, where, scores)
        won = candidates.take(kept)
        margins = scores[kept] - self.thresholds[won.labels]
        first = Winners(won.labels, where[kept], margins, won.angles)
        both = Winners._make(map(np.concatenate, zip(first, self._second(first, won), strict=True)))
        room = min(np.count_nonzero(margins >= _WEAK) + _WEAK_DETECTIONS, _MOST)
        return both.take(np.argsort(-both.margins, kind="stable")[:room])

    def _second(self, first: Winners, won: Candidates) -> Winners:
        """Where the head also supports another class, that class, far below the threshold."""
        others = np.where(
            np.arange(len(self.thresholds)) == won.labels[:, None], -np.inf, won.support
        )
        labels, support = others.argmax(axis=1), others.max(axis=1)
        margins = np.minimum(support - self.thresholds[labels], first.margins.clip(max=0)) + _WEAK
        second = first._replace(labels=labels, margins=margins)
        return second.take(np.flatnonzero(support > _LEAST_SECOND_GUESS))
