"""The arrays of one star model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie.parts.box_rule import BoxRule
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.descriptors.dinov2 import KEPT, Dinov2
from coterie.parts.kernels.springs import Deformation
from coterie.parts.learning.recipe import MAX_PARTS
from coterie.parts.model import Calibration, ClassModel, Gallery, Suppression
from coterie.parts.outline import FEATURES, Outline
from coterie.parts.scales import Scales
from coterie.parts.star import Star
from coterie.parts.storage.arrays import NOT_A_MODEL, Arrays

_LONGEST = 5000
"""The longest side of a box, in cells."""
_FURTHEST_STEP, _MOST_PLACES = 1000, 2**16
"""How far a part may move, and to how many cells. A kernel tries them all without a pause."""
_LARGEST_LOG_SIZE = 100


def arrays_of(model: ClassModel, thumbnails: bool) -> dict[str, Any]:
    star, scales, gallery = model.star, model.scales, model.gallery
    shown = {"portraits": gallery.thumbnails, "portrait_parts": gallery.parts}
    outline = asdict(model.outline) if model.outline else {}
    return {
        "filters": star.filters,
        "rests": star.deformation.rests,
        "springs": star.deformation.springs,
        "reach": star.deformation.reach,
        "biases": star.biases,
        "box_slopes": model.box_rule.slopes,
        "box_intercept": model.box_rule.intercept,
        "size": scales.size,
        **arrays_of_scales(scales),
        "overlap": model.suppression.overlap,
        "cover": model.suppression.cover,
        "voting": model.suppression.voting,
        "score_middle": model.calibration.middle,
        "score_unit": model.calibration.unit,
        **(shown if thumbnails and len(gallery.thumbnails) else {}),
        "tree": gallery.tree,
        **{f"outline_{key}": value for key, value in outline.items()},
    }


def read_model(name: str | int, read: Arrays, descriptor: Descriptor) -> ClassModel:
    filters = read.array("filters", np.float32, (-1, descriptor.length))
    parts = len(filters)
    size = read.array("size", np.float64, (2,), 0.01, _LONGEST)
    farthest = 2 * size.max() + 4 * descriptor.span
    shape = Deformation(
        read.array("rests", np.int64, (parts, 2), -farthest, farthest),
        read.array("springs", np.float32, (parts, 2), 0),
        read.array("reach", np.int64, (parts, 2), 0, min(farthest, _FURTHEST_STEP)),
    )
    biases = read.array("biases", np.float64, (-1,))
    thumbnails, on_them = np.zeros((0, 1, 1, 3), np.uint8), np.zeros((0, parts, 4))
    if "portraits" in read:
        thumbnails = read.array("portraits", np.uint8, (-2, -1, -1, 3))
        on_them = read.array("portrait_parts", np.float64, (len(thumbnails), parts, 4))
    if len(biases) > 2 or parts > MAX_PARTS or (2 * shape.reach + 1).prod(1).max() > _MOST_PLACES:
        raise InputError(NOT_A_MODEL)
    return ClassModel(
        name,
        Star(filters, shape, biases),
        _box_rule(read, shape),
        read_scales(read, size),
        Suppression(*(read.number(key, 0, 1) for key in ("overlap", "cover", "voting"))),
        Calibration(read.number("score_middle"), read.number("score_unit", 1e-9)),
        Gallery(thumbnails, on_them, read.array("tree", np.int64, (parts - 1, 2), 0, parts - 1)),
        _outline(read) if isinstance(descriptor, Dinov2) and "outline_mask" in read else None,
    )


def _box_rule(read: Arrays, shape: Deformation) -> BoxRule:
    """The stored rule, if it gives a box of finite size wherever the parts may go."""
    slopes = read.array("box_slopes", np.float64, (shape.rests.size, 4))
    intercept = read.array("box_intercept", np.float64, (4,))
    utmost = abs(shape.rests.ravel() @ slopes + intercept) + shape.reach.ravel() @ abs(slopes)
    if utmost[2:].max() > _LARGEST_LOG_SIZE:
        raise InputError(NOT_A_MODEL)
    return BoxRule(slopes, intercept)


def _outline(read: Arrays) -> Outline:
    return Outline(
        read.array("outline_mask", np.float32, (KEPT + 1,)),
        read.array("outline_move", np.float32, (FEATURES, 4)),
        read.array("outline_quality", np.float32, (FEATURES,)),
    )


def arrays_of_scales(scales: Scales) -> dict[str, Any]:
    return {
        "finest_step": scales.step,
        "finest_share": scales.share,
        "per_octave": scales.per_octave,
        "size_prior": scales.size_prior,
    }


def read_scales(read: Arrays, size: Floats) -> Scales:
    return Scales(
        size,
        read.number("finest_step", 0),
        read.number("finest_share", 1e-9),
        int(read.number("per_octave", 1, 20)),
        read.number("size_prior"),
    )
