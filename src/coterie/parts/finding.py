"""Detection: slide every class's star over a pyramid, and keep the best boxes."""

from collections.abc import Sequence

import numpy as np

from coterie.parts import boxes
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.detections import Detections, merged
from coterie.parts.model import ClassModel
from coterie.parts.photo import Frame, Photo
from coterie.parts.star import Scan, Scanner
from coterie.problem.arrays import Floats, Indices

MAX_DETECTIONS = 300
"""For one class in one image."""
_WEAK_CANDIDATES = 150
"""Below the threshold, only the best few are worth keeping."""
_MAX_CANDIDATES = 2000
_VOTERS_OVERLAP = 0.5
_TILE = 400
"""Cells. Larger levels are searched piece by piece, which bounds memory."""


class Finder:
    def __init__(self, descriptor: Descriptor, models: Sequence[ClassModel]) -> None:
        self.descriptor, self.models = descriptor, models
        self._scanners = [Scanner(model.star, descriptor) for model in models]
        extent = max((abs(m.star.shape.rests) + m.star.shape.reach).max() for m in models)
        self._margin = int(extent) + descriptor.span // 2 + 5

    def find(self, photo: Photo, min_size: float | None = None) -> Detections:
        """Everything, however low its score. Classes share each level's descriptors."""
        steps = [model.scales.steps(photo.width, photo.height, min_size) for model in self.models]
        found = [_Candidates(model, self.descriptor.span, photo) for model in self.models]
        for step in sorted(set().union(*steps)):
            for frame, own in Frame.over(photo.window, step).tiles(_TILE, self._margin):
                features = self.descriptor.describe(photo.view(frame, self.descriptor.cell))
                for scanner, wanted, candidates in zip(self._scanners, steps, found, strict=True):
                    if step in wanted:
                        candidates.add(scanner.scan(features), frame, own, step)
        return merged([candidates.best() for candidates in found])


class _Candidates:
    """One class's best peaks so far."""

    def __init__(self, model: ClassModel, span: int, photo: Photo) -> None:
        self._model, self._span, self._photo = model, span, photo
        self._least = -np.inf
        self._scores, self._boxes = np.zeros(0), np.zeros((0, 4))
        self._parts = np.zeros((0, len(model.star.filters), 4))

    def add(self, scan: Scan, frame: Frame, own: tuple[slice, slice], step: float) -> None:
        prior = self._model.scales.prior(step, self._photo.width, self._photo.height)
        strong = int(np.count_nonzero(scan.scores > self._model.calibration.middle - prior))
        found = scan.peaks(self._least - prior, _room(strong), own)
        if not len(found.score):
            return
        scores = np.append(self._scores, found.score + prior)
        where = np.concatenate([self._boxes, frame.to_photo(self._model.box_rule.boxes(found))])
        parts = np.concatenate([self._parts, frame.to_photo(found.part_boxes(self._span))])
        strong = int(np.count_nonzero(scores > self._model.calibration.middle))
        room = _room(strong)
        best = np.argsort(-scores, kind="stable")[:room]
        self._scores, self._boxes, self._parts = scores[best], where[best], parts[best]
        if len(best) == room:
            self._least = self._scores[-1]

    def best(self) -> Detections:
        model, rule, scores = self._model, self._model.suppression, self._scores
        where = boxes.clipped(self._boxes, self._photo.width, self._photo.height)
        kept = boxes.suppress(where, scores, rule.overlap, rule.cover, MAX_DETECTIONS)
        result = _voted(where, scores, kept, rule.voting) if rule.voting else where[kept]
        names = np.full(len(kept), model.name)
        scores, angles = model.calibration(scores[kept]), np.zeros(len(kept))
        return Detections(result, scores, names, self._parts[kept], angles)


def _room(strong: int) -> int:
    return min(_WEAK_CANDIDATES + strong, _MAX_CANDIDATES)


def _voted(where: Floats, scores: Floats, kept: Indices, softness: float) -> Floats:
    """Each kept box, averaged with the weaker ones that agree with it."""
    behind = scores[kept, None] - scores
    agree = (boxes.iou(where[kept], where) > _VOTERS_OVERLAP) & (behind >= 0)
    votes = np.exp(-abs(behind) / softness) * agree
    return np.asarray(votes @ where / votes.sum(axis=1, keepdims=True))
