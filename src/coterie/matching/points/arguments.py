"""Checks on the point sets and the settings that callers pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coterie._base import limits
from coterie._base.arguments import check_finite, one_of, real_array
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError

MOTIONS = ("translation", "rigid", "similarity", "affine", "homography", "deformable")

MAX_POINTS = 2_000_000
MAX_SCAN_POINTS = 20_000_000
MAX_DEFORMABLE_POINTS = 100_000
MAX_RAW_PAIRS = 250_000_000

_LARGEST = 1e300
_FINEST = 1e-15
"""The smallest tolerance that float64 can honour, as a share of the largest coordinate."""


def point_sets(sets: dict[str, Any], tolerance: float | None) -> list[Floats]:
    """Copies of some named sets, all (n, 2) or all (n, 3). An empty set fits either.

    Data frames with the titles of the first get its order of columns.
    """
    arrays = {place: _points(values, place, tolerance) for place, values in sets.items()}
    widths = {place: array.shape[1] for place, array in arrays.items() if array.ndim == 2}
    first, width = next(iter(widths.items()), ("", 2))
    for place, other in widths.items():
        if other != width:
            raise InputError(
                Argument(place),
                f": expected {width} coordinates a point as in ",
                Argument(first),
                f", found {other}; the sets must have the same dimension",
            )
    titles = [list(map(str, getattr(values, "columns", ()))) for values in sets.values()]
    return [
        by_titles(array.reshape(-1, width), own, titles[0])
        for array, own in zip(arrays.values(), titles, strict=True)
    ]


def _points(values: Any, place: str, tolerance: float | None) -> Floats:
    array = real_array(values, place)
    if array.shape != (0,) and (array.ndim != 2 or array.shape[1] not in (2, 3)):
        turned = array.ndim == 2 and len(array) in (2, 3)
        raise InputError(
            Argument(place),
            f": expected points of shape (n, 2) or (n, 3), found shape {array.shape}"
            + "; if each column is a point, transpose it" * turned,
        )
    limits.check(len(array), MAX_POINTS, "points", Argument(place))
    check_finite(array, place)
    points = array.astype(np.float64)
    if (largest := np.abs(points).max(initial=0.0)) > _LARGEST:
        raise InputError(
            Argument(place), f": expected coordinates up to {_LARGEST:g}, found {largest:g}"
        )
    if tolerance is not None and tolerance < _FINEST * largest:
        raise InputError(
            Argument("tolerance"),
            f": {tolerance:g} is lost in rounding, as ",
            Argument(place),
            f" has a coordinate of size {largest:g}",
        )
    return points


def checked_motion(motion: Any, *, mirror: bool) -> str:
    checked = one_of(motion, MOTIONS, "motion")
    if mirror and checked == "translation":
        raise InputError(
            Argument("mirror"), ": a translation cannot mirror; use ", Argument("motion", "rigid")
        )
    return checked


def per_point(values: Any, sizes: Sequence[int], place: str) -> list[Floats]:
    """An array for the source and one for the target, as tables with a row per point."""
    if not isinstance(values, tuple | list) or len(values) != 2:
        raise InputError(Argument(place), ": expected two arrays, the source's and the target's")
    tables = []
    for side, size, own in zip(("source", "target"), sizes, values, strict=True):
        array = real_array(own, f"{place} of the {side}")
        if array.shape[:1] != (size,) or array.ndim > 2 or 0 in array.shape[1:]:
            raise InputError(
                Argument(place),
                f": expected an entry for each of the {side}'s {size:,} points, "
                f"found shape {array.shape}",
            )
        check_finite(array, f"{place} of the {side}")
        tables.append((array if array.ndim == 2 else array[:, None]).astype(np.float64))
    widths = [table.shape[1] for table in tables]
    if widths[0] != widths[1] or (place == "priority" and widths[0] != 1):
        wanted = "one number" if place == "priority" else "equally many numbers"
        raise InputError(
            Argument(place), f": expected {wanted} a point, found {widths[0]} and {widths[1]}"
        )
    titles = [list(map(str, getattr(own, "columns", ()))) for own in values]
    return [tables[0], by_titles(tables[1], titles[1], titles[0])]


def check_raw_size(
    sources: int, targets: int, *subject: str | Argument, scans: str = "match_scans"
) -> None:
    if sources * targets > MAX_RAW_PAIRS:
        raise InputError(
            *subject,
            f": {sources:,} by {targets:,} points make {sources * targets:,} possible pairs, past "
            f"the limit of {MAX_RAW_PAIRS:,} that bounds memory and time; match two sets with ",
            Argument("candidates"),
            ", such as each point's best few partners by descriptor, or with a ",
            Argument("priority"),
            f". For raw scans of surfaces, use {scans}",
        )


def by_titles(points: Floats, titles: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The columns in the `wanted` order, if they have just those titles; otherwise as they are."""
    if set(titles) != set(wanted) or not len(set(titles)) == len(titles) == points.shape[-1] > 0:
        return points
    return points.take([titles.index(title) for title in wanted], axis=1)
