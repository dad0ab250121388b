"""The `match_many` function."""

import itertools
import logging
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from coterie._base.arguments import finite_number, whole_number
from coterie._base.errors import Argument, InputError
from coterie.matching.cycles import PairCosts, consistent_labels
from coterie.matching.points import arguments
from coterie.matching.points.matcher import match_points
from coterie.matching.results import MultiMatching

_ALL_PAIRS = 16
"""Up to this many sets, each is matched with every other."""

_MOST_CELLS = 50_000_000
"""The labels are held in tables of all the points by all the sets."""

_DISSENT = 0.25
"""The cost of one label for two points that the pairwise match did not pair. A pair earns 1."""

_log = logging.getLogger("coterie")


def match_many(
    point_sets: Iterable[ArrayLike],
    *,
    tolerance: float,
    motion: str = "rigid",
    mirror: bool = False,
    seed: int = 0,
) -> MultiMatching:
    """Find the landmarks that several point sets share. Any set may lack some, or have others.

    Sets are matched two at a time by `match_points`, which describes the arguments. Matches that
    chance explains are dropped, and the labels agree with as many of the other pairs as they can.
    Of more than 16 sets, each is matched with those 1, 2, 3, 4, 8, 16, ... places from it.

    Raises
    ------
    InputError
        For a malformed argument, or sets that are too large.
    """
    tolerance = finite_number(tolerance, "tolerance", positive=True)
    motion, seed = arguments.checked_motion(motion, mirror=mirror), whole_number(seed, "seed")
    if isinstance(point_sets, str | Mapping) or not isinstance(point_sets, Iterable):
        found = type(point_sets).__name__
        raise InputError(
            Argument("point_sets"), f": expected a list of point sets, found a {found}"
        )
    named = {f"point_sets[{k}]": points for k, points in enumerate(point_sets)}
    sets = arguments.point_sets(named, tolerance)
    sizes = [len(points) for points in sets]
    _check_size(sizes)

    blocks, ambiguous = {}, []
    for first, second in _pairs_of_sets(len(sets)):
        match = match_points(
            sets[first], sets[second], tolerance=tolerance, motion=motion, mirror=mirror, seed=seed
        )
        if match.significant and match.residuals is not None:
            costs = (match.residuals / tolerance) ** 2 / 4 - 1
            blocks[first, second] = PairCosts(match.pairs, costs)
            ambiguous += [f"{first} and {second}"] if match.alternative else []
    if ambiguous:
        _log.warning(
            "A symmetric or repeated pattern lets sets %s%s match in another way as well, so other "
            "labels may be as good.",
            ambiguous[0],
            ", among others," * (len(ambiguous) > 1),
        )
    linked = {k for pair in blocks for k in pair}
    alone = [k for k, size in enumerate(sizes) if size and k not in linked]
    if alone and len(sets) > 1:
        _log.warning(
            "These sets match no other better than chance would, and get no labels: %s",
            ", ".join(map(str, alone)),
        )
    if not blocks:
        return MultiMatching(labels=[np.full(size, -1) for size in sizes])
    return MultiMatching(labels=consistent_labels(sizes, blocks, unlisted=_DISSENT, seed=seed))


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > 1:
        *_, large, largest = sorted(sizes)
        arguments.check_raw_size(large, largest, "match them two at a time, and pass candidates")
    if sum(sizes) * len(sizes) > _MOST_CELLS:
        raise InputError(
            Argument("point_sets"),
            f": {sum(sizes):,} points times {len(sizes):,} sets is past the limit of "
            f"{_MOST_CELLS:,} that bounds memory; match fewer sets at a time",
        )


def _pairs_of_sets(count: int) -> list[tuple[int, int]]:
    if count <= _ALL_PAIRS:
        return list(itertools.combinations(range(count), 2))
    steps = {3, *(2**power for power in range(count.bit_length()))}
    return sorted((first, first + step) for step in steps for first in range(count - step))
