"""The objects found in one image."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.extras import MissingExtraError


@dataclass(frozen=True, eq=False)
class Detections:
    """Columns with a row per object, best first. Index with a mask, a slice or a list for a subset.

    Attributes
    ----------
    boxes
        (k, 4) as x1, y1, x2, y2 in pixels, within the image.
    scores
        From 0 to 1. They rank detections, and are not probabilities.
    classes
        Each object's class name.
    parts
        (k, parts, 4): the box of each part, which may reach past the image. Where a class has
        fewer parts than another, the rest are NaN. Under a score of 0.2 they may only mark where
        parts usually lie.
    angles
        Degrees by which each object is turned, counter-clockwise as seen, from -180 to 180.
        They are 0 unless rotations were sought. Boxes stay parallel to the image's sides.
    """

    boxes: Floats
    scores: Floats
    classes: NDArray[np.str_]
    parts: Floats
    angles: Floats

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: Any) -> "Detections":
        rows = np.atleast_1d(np.arange(len(self))[which])
        return Detections(*(getattr(self, column.name)[rows] for column in fields(self)))

    def above(self, threshold: float) -> "Detections":
        """Those that score at least `threshold`."""
        return self[self.scores >= threshold]

    def to_supervision(self, class_names: Sequence[str | int] | None = None) -> Any:
        """A copy as ``supervision.Detections``, with `class_name`, `parts` and `angle` as its data.

        A class's id is its position in `class_names`. By default those are the classes found here,
        sorted, so pass ``detector.class_names`` for ids that are the same in every image.
        """
        if not find_spec("supervision"):
            raise MissingExtraError("to_supervision needs a library: run pip install supervision")
        import supervision

        found = self.classes.tolist()
        known = sorted(set(found)) if class_names is None else list(class_names)
        for name in set(found) - set(known):
            raise InputError(f'class_names: "{name}" was found, but is not among them')
        return supervision.Detections(
            xyxy=self.boxes.copy(),
            confidence=self.scores.copy(),
            class_id=np.array([known.index(name) for name in found], int),
            data={
                "class_name": self.classes.astype(str),
                "parts": self.parts.copy(),
                "angle": self.angles.copy(),
            },
        )


def merged(groups: Sequence[Detections]) -> Detections:
    parts = np.full((sum(map(len, groups)), max(g.parts.shape[1] for g in groups), 4), np.nan)
    for group, end in zip(groups, np.cumsum([len(group) for group in groups]), strict=True):
        parts[end - len(group) : end, : group.parts.shape[1]] = group.parts
    together = Detections(
        np.concatenate([group.boxes for group in groups]),
        np.concatenate([group.scores for group in groups]),
        np.concatenate([group.classes for group in groups]),
        parts,
        np.concatenate([group.angles for group in groups]),
    )
    return together[np.argsort(-together.scores, kind="stable")]
