"""What detections come to at a threshold: counts, and a confusion matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from coterie._base.arrays import Indices
from coterie.parts.assignment import FALSE, IGNORED, claims_in_image, unclaimed
from coterie.parts.dataset import Dataset, Label
from coterie.parts.detections import Detections


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts:
    """For each image, how many objects of one class it has (`true`), and how many were `found`."""

    true: Indices
    found: Indices

    @property
    def mae(self) -> float:
        """The mean absolute error of an image's count."""
        return float(abs(self.found - self.true).mean())

    @property
    def bias(self) -> float:
        """The mean error of an image's count. It is negative if too few are found."""
        return float((self.found - self.true).mean())


@dataclass(frozen=True, eq=False, kw_only=True)
class Confusion:
    """How many objects of each class (a row) were detected as each class (a column).

    The matrix has one more row than there are `classes`, for detections on the background, and
    one more column, for objects that were missed.
    """

    classes: tuple[Label, ...]
    matrix: Indices = field(repr=False)


def tally(found: Sequence[Detections], dataset: Dataset) -> tuple[dict[Label, Counts], Confusion]:
    """Count every one of these detections, except those in ignored regions."""
    boxed = dataset.class_names
    others = {name for one in found for name in one.classes.tolist()}.difference(boxed)
    classes = (*boxed, *sorted(others, key=str))
    place: dict[Label | None, int] = {name: k for k, name in enumerate(classes)}
    matrix = np.zeros((len(classes) + 1,) * 2, np.int64)
    counted = np.zeros((len(classes), len(dataset)), np.int64)
    for image, (one, entry) in enumerate(zip(found, dataset.entries, strict=True)):
        claims = claims_in_image(one, entry)
        for name, claim in zip(one.classes.tolist(), claims, strict=True):
            if claim != IGNORED:
                matrix[-1 if claim == FALSE else place[entry.classes[claim]], place[name]] += 1
                counted[place[name], image] += 1
        for row in unclaimed(entry, claims):
            matrix[place[entry.classes[row]], -1] += 1
    counts = {
        name: Counts(true=np.array(list(map(len, dataset.boxes(name)))), found=counted[place[name]])
        for name in boxed
    }
    return counts, Confusion(classes=classes, matrix=matrix)
