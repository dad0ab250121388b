"""The hits, misses and false alarms of a class, each with what happened."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.parts import Dataset, Detections, boxes
from coterie.parts.assignment import FALSE, LEAST_OVERLAP, claims_in_image, unclaimed
from coterie.parts.dataset import Entry, Label

_NEAR = 0.2
"""A detection with more IoU than this was an attempt at the object."""


class Case(NamedTuple):
    """A hit, a miss or a false alarm. The page shows those of highest rank."""

    rank: float
    entry: Entry
    found: Detections
    truth: Floats
    subject: Floats
    """The boxes to close in on."""
    remark: str


class _Scored(NamedTuple):
    entry: Entry
    every: Detections
    shown: Detections
    """Those that reach the threshold."""
    claims: Indices


class Cases:
    """They are matched as in the confusion matrix, so the two agree."""

    def __init__(
        self, dataset: Dataset, detections: Sequence[Detections], threshold: float
    ) -> None:
        self._threshold, self._images = threshold, []
        for entry, every in zip(dataset.entries, detections, strict=True):
            shown = every.above(threshold)
            self._images.append(_Scored(entry, every, shown, claims_in_image(shown, entry)))

    def hits(self, label: Label) -> Iterator[Case]:
        """The best of each image."""
        for entry, _, shown, claims in self._images:
            if right := [k for k in _of(shown, label) if _claimed(entry, claims[k]) == label]:
                best = shown[max(right, key=lambda k: shown.scores[k])]
                yield Case(best.scores[0], entry, best, entry.boxes[:0], best.boxes, "")

    def alarms(self, label: Label) -> Iterator[Case]:
        for entry, _, shown, claims in self._images:
            rows = np.flatnonzero(~entry.ignored)
            for k in _of(shown, label):
                if claims[k] == FALSE or _claimed(entry, claims[k]) not in (None, label):
                    overlaps = boxes.iou(shown.boxes[[k]], entry.boxes[rows])[0]
                    near = rows[np.argsort(-overlaps)[:1]] if overlaps.any() else rows[:0]
                    near = claims[[k]] if claims[k] >= 0 else near
                    if not len(near):
                        remark = "no object here"
                    elif (overlap := overlaps.max()) < LEAST_OVERLAP:
                        remark = f"best IoU {overlap:.2f}"
                    elif (other := entry.classes[near[0]]) != label:
                        remark = f"really {other}"
                    else:
                        remark = "its object was found already"
                    truth = entry.boxes[near]
                    yield Case(shown.scores[k], entry, shown[k], truth, shown.boxes[[k]], remark)

    def misses(self, label: Label) -> Iterator[Case]:
        for image in self._images:
            entry, right = image.entry, image.claims[_of(image.shown, label)]
            for row in unclaimed(entry, right):
                if entry.classes[row] == label:
                    rank, found, remark = self._instead(image, row, label)
                    truth = entry.boxes[[row]]
                    yield Case(rank, entry, found, truth, np.vstack([truth, found.boxes]), remark)

    def missed_in(self, image: int) -> Floats:
        """The true boxes that no detection of their own class has found."""
        entry, _, shown, claims = self._images[image]
        pairs = zip(claims, shown.classes.tolist(), strict=True)
        right = np.array([claim for claim, name in pairs if _claimed(entry, claim) == name], int)
        return entry.boxes[unclaimed(entry, right)]

    def _instead(self, image: _Scored, row: int, label: Label) -> tuple[float, Detections, str]:
        """How bad a miss is, the detection that came closest, and why it does not count."""
        if len(other := image.shown[image.claims == row]):
            return 1 + other.scores[0], other, f"taken for {other.classes[0]}"
        own = image.every[_of(image.every, label)]
        overlaps = boxes.iou(own.boxes, image.entry.boxes[[row]])[:, 0]
        weak = own[(overlaps >= LEAST_OVERLAP) & (own.scores < self._threshold)]
        if len(weak):
            return -weak.scores.max(), weak[weak.scores.argmax()], "found, but below the threshold"
        if (overlap := overlaps.max(initial=0)) <= _NEAR:
            return 1, own[:0], "nothing found here"
        remark = f"IoU only {overlap:.2f}" if overlap < LEAST_OVERLAP else "taken for its neighbour"
        return 0, own[overlaps.argmax()], remark


def _of(found: Detections, label: Label) -> Indices:
    return np.flatnonzero([name == label for name in found.classes.tolist()])


def _claimed(entry: Entry, claim: int) -> Label | None:
    return entry.classes[claim] if claim >= 0 else None
