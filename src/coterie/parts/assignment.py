"""Which object each detection has found."""

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.parts import boxes
from coterie.parts.dataset import Entry, Label
from coterie.parts.detections import Detections

FALSE, IGNORED = -1, -2
LEAST_OVERLAP = 0.5
"""The IoU at which an object counts as found."""


def claims_in_class(found: Floats, entry: Entry, label: Label, overlaps: Floats) -> Indices:
    """For each least IoU and each box, best first: its place among the class's objects.

    A box without an object is `IGNORED` if it lies in an ignored region, and otherwise `FALSE`.
    """
    iou = boxes.iou(found, entry.objects(label))
    in_crowd = boxes.covered(found, entry.regions(label)).max(axis=1, initial=0)
    claims = np.array([_greedy(iou, least) for least in overlaps])
    return np.where((claims == FALSE) & (in_crowd >= overlaps[:, None]), IGNORED, claims)


def claims_in_image(found: Detections, entry: Entry) -> Indices:
    """For each detection: the row of its object in ``entry.boxes``, or `FALSE` or `IGNORED`.

    Detections first claim objects of their own class, as for precision and recall. Those that are
    left then claim the objects that are left, whatever their class.
    """
    order, claims = np.argsort(-found.scores, kind="stable"), np.full(len(found), FALSE)
    for label in set(found.classes.tolist()):
        own = order[found.classes[order] == label]
        rows = np.flatnonzero(~entry.ignored & np.array([c == label for c in entry.classes], bool))
        (places,) = claims_in_class(found.boxes[own], entry, label, np.array([LEAST_OVERLAP]))
        claims[own] = places
        claims[own[places >= 0]] = rows[places[places >= 0]]
    spare, rows = order[claims[order] == FALSE], unclaimed(entry, claims)
    places = _greedy(boxes.iou(found.boxes[spare], entry.boxes[rows]), LEAST_OVERLAP)
    claims[spare[places >= 0]] = rows[places[places >= 0]]
    return claims


def unclaimed(entry: Entry, claims: Indices) -> Indices:
    """The rows of ``entry.boxes`` that are objects, and that no detection has claimed."""
    return np.setdiff1d(np.flatnonzero(~entry.ignored), claims)


def _greedy(iou: Floats, least: float) -> Indices:
    """Each row in turn claims the unclaimed column that it overlaps most, the last among equals."""
    claims, free = np.full(len(iou), FALSE), np.ones(iou.shape[1], bool)
    for k in np.flatnonzero((iou >= least).any(axis=1)):
        best = len(free) - 1 - np.argmax((iou[k] * free)[::-1])
        if free[best] and iou[k, best] >= least:
            claims[k], free[best] = best, False
    return claims
