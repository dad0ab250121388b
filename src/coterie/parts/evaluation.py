"""Scoring detections: average precision as the COCO benchmark defines it, and counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, CoterieWarning, InputError
from coterie._base.warnings import collected, warn
from coterie.parts.assignment import IGNORED, claims_in_class
from coterie.parts.checks import FRACTIONS
from coterie.parts.counting import Confusion, Counts, tally
from coterie.parts.dataset import Dataset, Entry, Label
from coterie.parts.detections import Detections
from coterie.parts.model import THRESHOLD, checked_threshold

_OVERLAPS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_BEST = 100
"""So many detections of a class count in an image, unless some image has more objects than that."""


class _Assignments(NamedTuple):
    """One class's detections in one image, best first."""

    found: Detections
    claims: Indices
    """For each IoU threshold and detection: the index of its object, or `FALSE` or `IGNORED`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve:
    """One class's results.

    Attributes
    ----------
    ap50, ap
        Average precision at IoU 0.5, and its mean over IoU 0.5 to 0.95.
    objects
        How many boxes there were to find.
    scores, precision, recall
        For each detection, best first: its score, and both figures at IoU 0.5 down to that score.
    """

    ap50: float
    ap: float
    objects: int
    scores: Floats = field(repr=False)
    precision: Floats = field(repr=False)
    recall: Floats = field(repr=False)

    def at(self, threshold: float) -> tuple[float, float]:
        """Precision and recall of the detections that score at least `threshold`."""
        if not (count := np.count_nonzero(self.scores >= threshold)):
            return 0.0, 0.0
        return float(self.precision[count - 1]), float(self.recall[count - 1])


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """Average precision at IoU 0.5 (`ap50`) and over 0.5 to 0.95 (`ap`), as means over classes.

    Attributes
    ----------
    classes
        A `Curve` for each class that has boxes.
    threshold
        The least score at which `counts` and `confusion` were taken.
    counts
        For each class that has boxes: `true` and `found`, with a count for each image; `mae`, their
        mean absolute difference; and `bias`, their mean difference, negative if too few are found.
    confusion
        Its `matrix` has a row for each true class and a column for each detected one, in the order
        of its `classes`, at IoU 0.5. A last row is the background, and a last column the missed.
    warnings
        The `CoterieWarning`s that scoring gave.
    """

    ap50: float
    ap: float
    classes: dict[Label, Curve]
    threshold: float
    counts: dict[Label, Counts] = field(repr=False)
    confusion: Confusion = field(repr=False)
    warnings: tuple[CoterieWarning, ...] = ()

    @property
    def count_mae(self) -> float:
        """The mean absolute error of an image's count, as a mean over classes."""
        return float(np.mean([counts.mae for counts in self.counts.values()]))


def evaluate(
    detections: Iterable[Detections],
    dataset: Dataset,
    *,
    threshold: float = THRESHOLD,
) -> Evaluation:
    """Score the detections of each image against the data set's boxes.

    Make them with ``detector.detect_all(dataset.images, threshold=0)``. Any higher threshold cuts
    the curve short, and so lowers average precision.

    As in pycocotools, precision is read at 101 recalls, the best 100 detections of a class in an
    image count, and ignored boxes act as crowds. Classes without a box are left out. If any image
    has over 100 objects of a class, all detections of that class count.

    Parameters
    ----------
    threshold
        The least score for the counts and the confusion matrix. These take any number of
        detections in an image, but none that lies in an ignored box.
    """
    if not isinstance(dataset, Dataset):
        raise InputError(
            Argument("dataset"), f": expected a Dataset, found a {type(dataset).__name__}"
        )
    if not dataset.class_names:
        raise InputError(Argument("dataset"), ": expected boxes to score against, found none")
    found = _checked(detections, dataset)
    evaluation = scored_against(found, dataset, checked_threshold(threshold))
    scores = np.concatenate([one.scores for one in found])
    short = any(curve.at(0)[1] < 1 for curve in evaluation.classes.values())
    with collected() as issued:
        if short and len(scores) and scores.min() >= min(threshold or 1, THRESHOLD):
            warn(
                f"This is the AP of detections that score {scores.min():.2f} or more. "
                "For the detector's own AP, detect with threshold=0."
            )
    return replace(evaluation, warnings=tuple(issued))


def scored_against(
    found: list[Detections], dataset: Dataset, threshold: float = THRESHOLD
) -> Evaluation:
    """`evaluate`, without its checks of the detections and the data set."""
    curves = {}
    for label in dataset.class_names:
        objects = list(map(len, dataset.boxes(label)))
        assign = partial(_assign, label, _BEST if max(objects) <= _BEST else None)
        curves[label] = _curve(list(map(assign, found, dataset.entries)), sum(objects))
    ap50, ap = np.mean([(curve.ap50, curve.ap) for curve in curves.values()], axis=0)
    counts, confusion = tally([one.above(threshold) for one in found], dataset)
    return Evaluation(
        ap50=float(ap50),
        ap=float(ap),
        classes=curves,
        threshold=threshold,
        counts=counts,
        confusion=confusion,
    )


def _checked(detections: Iterable[Detections], dataset: Dataset) -> list[Detections]:
    listed = isinstance(detections, Iterable)
    found = list(detections) if listed else []
    if len(found) != len(dataset) or not all(isinstance(one, Detections) for one in found):
        raise InputError(
            Argument("detections"),
            f": expected {len(dataset)} Detections, one per image, as from "
            "detector.detect_all(dataset.images, threshold=0)"
            + ("" if listed else f"; found a {type(detections).__name__}"),
        )
    truth = np.vstack(dataset.boxes())
    if (abs(truth) <= FRACTIONS).all() and any((one.boxes > FRACTIONS).any() for one in found):
        raise InputError(
            Argument("dataset"), ": expected boxes in pixels, found fractions of the image"
        )
    seen = {name for one in found for name in one.classes.tolist()}
    unseen = [name for name in dataset.class_names if name not in seen]
    # A class scores 0 if its detections go by another name: 3 for "3", or "Cat" for "cat".
    spare = {str(name).casefold(): name for name in seen.difference(dataset.class_names)}
    for name in unseen:
        if str(name).casefold() in spare or (seen and unseen == dataset.class_names):
            raise InputError(
                Argument("dataset"),
                f": its boxes are of {name!r}, but the detections of "
                f"{', '.join(map(repr, spare.values()))}; Dataset.with_classes renames classes",
            )
    return found


def _assign(label: Label, most: int | None, detections: Detections, entry: Entry) -> _Assignments:
    """Each detection in turn claims the unclaimed object that it overlaps most."""
    found = detections[[name == label for name in detections.classes.tolist()] or slice(0)]
    found = found[np.argsort(-found.scores, kind="stable")[:most]]
    return _Assignments(found, claims_in_class(found.boxes, entry, label, _OVERLAPS))


def _curve(assignments: list[_Assignments], objects: int) -> Curve:
    scores = np.concatenate([one.found.scores for one in assignments])
    order = np.argsort(-scores, kind="stable")
    curves, averages = [], []
    for claims in np.hstack([one.claims for one in assignments])[:, order]:
        hits = np.cumsum(claims[claims != IGNORED] >= 0)
        precision, recall = hits / np.arange(1, len(hits) + 1), hits / objects
        envelope = np.maximum.accumulate(np.append(precision, 0)[::-1])[::-1]
        averages.append(float(envelope[np.searchsorted(recall, _RECALLS)].mean()))
        curves.append((scores[order][claims != IGNORED], precision, recall))
    kept, precision, recall = curves[0]
    ap50, ap = averages[0], float(np.mean(averages))
    return Curve(ap50=ap50, ap=ap, objects=objects, scores=kept, precision=precision, recall=recall)
