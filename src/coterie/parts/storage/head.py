"""The arrays of the head, and of the competition between classes."""

from typing import Any

import numpy as np

from coterie._base.errors import InputError
from coterie.parts.competition import Competition
from coterie.parts.head.layers import BOX, DILATIONS, WIDTH, Layers
from coterie.parts.head.model import QUARTERS, Head, HeadRange
from coterie.parts.storage.arrays import NOT_A_MODEL, Arrays
from coterie.parts.storage.stars import arrays_of_scales, read_scales

_MAX_MEMBERS = 16
_LARGEST_WEIGHT = 1000
"""With no larger ones, no layer can overflow."""


def arrays_of_head(head: Head, competition: Competition) -> dict[str, Any]:
    return {
        **dict(zip(Layers._fields, map(np.array, zip(*head.members, strict=True)), strict=True)),
        **arrays_of_scales(head.range.scales),
        "typical_size": head.range.typical,
        "any_angle": head.range.any_angle,
        "star_weights": competition.star_weights,
        "thresholds": competition.thresholds,
        "cover": competition.cover,
    }


def read_head(read: Arrays, inputs: int, classes: int) -> tuple[Head, Competition]:
    shapes = [
        (inputs, WIDTH),
        (len(DILATIONS), 9 * WIDTH, WIDTH),
        (len(DILATIONS) + 1, WIDTH),
        (WIDTH, BOX + classes),
        (BOX + classes,),
    ]
    stacks = [
        read.array(key, np.float32, (-1, *shape), -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        for key, shape in zip(Layers._fields, shapes, strict=True)
    ]
    if len(stacks[0]) > _MAX_MEMBERS:
        raise InputError(NOT_A_MODEL)
    typical, any_angle = read.number("typical_size", 1e-3), bool(read.number("any_angle", 0, 1))
    sought = HeadRange(read_scales(read, QUARTERS), typical, any_angle)
    competition = Competition(
        read.array("star_weights", np.float64, (classes,), 0, 1),
        read.array("thresholds", np.float64, (classes,)),
        read.number("cover", 0, 1),
    )
    return Head(tuple(map(Layers._make, zip(*stacks, strict=True))), sought), competition
