"""The best peaks of one star in one photo, and the detections that they become."""

import math
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.parts import boxes
from coterie.parts.detections import Detections
from coterie.parts.model import ClassModel
from coterie.parts.photo import Frame, Photo, Rotation
from coterie.parts.star import Scan

MAX_DETECTIONS = 300
"""The most that are reported for one class in one image."""
_WEAK_CANDIDATES = 150
"""Below the threshold, only the best few are worth keeping."""
_MAX_CANDIDATES = 2000
_VOTERS_OVERLAP = 0.5
_VOTERS_ANGLE = math.radians(20)
_TURNED_PRIOR = -0.03
"""Most things stand upright, and each further angle adds false alarms."""


class Peaks(NamedTuple):
    """Boxes are upright, in the photo as turned about its middle by each one's angle."""

    scores: Floats
    boxes: Floats
    parts: Floats
    angles: Floats

    def take(self, which: Indices) -> "Peaks":
        return Peaks._make(column[which] for column in self)


class PeakList:
    """The best peaks so far, as the levels of a pyramid are added."""

    def __init__(self, model: ClassModel, span: int, photo: Photo) -> None:
        self._model, self._span, self._photo = model, span, photo
        self._least, count = -np.inf, len(model.star.filters)
        self.peaks = Peaks(np.zeros(0), np.zeros((0, 4)), np.zeros((0, count, 4)), np.zeros(0))

    def add(self, scan: Scan, frame: Frame, own: tuple[slice, slice], step: float) -> None:
        model, angle = self._model, frame.turn.angle
        prior = model.scales.prior(step, self._photo.width, self._photo.height)
        prior += _TURNED_PRIOR * bool(angle)
        # An outline rescores the peaks later, so the threshold cannot be applied to them yet.
        middle = np.inf if model.outline else model.calibration.middle
        strong = int(np.count_nonzero(scan.scores > middle - prior))
        found = scan.peaks(self._least - prior, self._room(strong), own)
        if angle:
            centres = frame.turn(frame.to_photo(found.centre + 0.5))
            found = found.take(boxes.holding(self._photo.window[None], centres))
        if not len(found.score):
            return
        new = Peaks(
            found.score + prior,
            frame.to_photo(model.box_rule.boxes(found)),
            frame.to_photo(found.part_boxes(self._span)),
            np.full(len(found.score), angle),
        )
        both = Peaks._make(map(np.concatenate, zip(self.peaks, new, strict=True)))
        room = self._room(int(np.count_nonzero(both.scores > middle)))
        self.peaks = both.take(np.argsort(-both.scores, kind="stable")[:room])
        if len(self.peaks.scores) == room:
            self._least = self.peaks.scores[-1]

    def detections(self) -> Detections:
        model, rule, photo, peaks = self._model, self._model.suppression, self._photo, self.peaks
        if model.outline and photo.tokens:
            where, gains = model.outline.refined(photo.tokens, peaks.boxes, peaks.angles)
            peaks = peaks._replace(scores=peaks.scores + gains, boxes=where)
        where, parts = peaks.boxes.copy(), peaks.parts.copy()
        for angle in np.unique(peaks.angles):
            turn, same = Rotation(angle, boxes.centres(photo.window)), peaks.angles == angle
            where[same] = turn.enclosing(where[same])
            parts[same] = boxes.around(turn(boxes.centres(parts[same])), boxes.sizes(parts[same]))
        where = boxes.clipped(where, photo.width, photo.height)
        kept = boxes.suppress(where, peaks.scores, rule.overlap, rule.cover, MAX_DETECTIONS)
        votes = _votes(where, peaks, kept, rule.voting)
        angles = -np.angle(votes @ np.exp(1j * peaks.angles), deg=True) + 0.0
        scores, names = model.calibration(peaks.scores[kept]), np.full(len(kept), model.name)
        return Detections(votes @ where, scores, names, parts[kept], angles)

    def _room(self, strong: int) -> int:
        tokens = self._photo.tokens
        photos = round(math.prod(tokens.values.shape[:2]) / 600) if tokens else 1
        return min(_WEAK_CANDIDATES * photos + strong, _MAX_CANDIDATES)


def _votes(where: Floats, peaks: Peaks, kept: Indices, softness: float) -> Floats:
    """Weights that average each kept box with the weaker ones that agree with it."""
    if not softness:
        return np.asarray(kept[:, None] == np.arange(len(where)), float)
    behind = peaks.scores[kept, None] - peaks.scores
    agree = (boxes.iou(where[kept], where) > _VOTERS_OVERLAP) & (behind >= 0)
    agree &= np.cos(peaks.angles[kept, None] - peaks.angles) > math.cos(_VOTERS_ANGLE)
    votes = np.exp(-abs(behind) / softness) * agree
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))
