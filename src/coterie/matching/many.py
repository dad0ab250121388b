"""The `match_many` function."""

import itertools
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import DisjointSet

from coterie._base.arguments import finite_number, whole_number
from coterie._base.errors import Argument, InputError
from coterie._base.warnings import collected, warn
from coterie.matching.arguments import Sides
from coterie.matching.cycles import PairCosts, consistent_labels
from coterie.matching.points import arguments
from coterie.matching.points.candidates import CandidatePairs
from coterie.matching.points.matcher import best_match
from coterie.matching.points.stages import PointProblem
from coterie.matching.results import Matching, MultiMatching

_ALL_PAIRS = 16
"""Up to this many sets, each is matched with every other."""

_MOST_CELLS = 50_000_000
"""The labels are held in tables of all the points by all the sets."""

_DISSENT = 0.25
"""The cost of one label for two points that the pairwise match did not pair. A pair earns 1."""

_ROUNDING = 1e-6

_Matches = dict[tuple[int, int], Matching]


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
    The number of points times the number of sets may be up to 50 million.

    Raises
    ------
    InputError
        For a malformed argument, or sets that are too large.
    """
    tolerance = finite_number(tolerance, "tolerance", positive=True)
    motion, seed = arguments.checked_motion(motion, mirror=mirror), whole_number(seed, "seed")
    if isinstance(point_sets, str | Mapping) or not isinstance(point_sets, Iterable):
        kind = type(point_sets).__name__
        raise InputError(Argument("point_sets"), f": expected a list of point sets, found a {kind}")
    named = {f"point_sets[{k}]": points for k, points in enumerate(point_sets)}
    sets = arguments.point_sets(named, tolerance)
    sizes = [len(points) for points in sets]
    _check_size(sizes)

    def match(first: int, second: int, pins: ArrayLike = ()) -> Matching:
        sides = Sides((range(sizes[first]), range(sizes[second])), "point")
        allowed = CandidatePairs.checked(sides, None, None, pins, ())
        return best_match(
            PointProblem(sets[first], sets[second], allowed, tolerance, motion, mirror, seed)
        )

    matches = {
        pair: found for pair in _pairs_of_sets(len(sets)) if (found := match(*pair)).significant
    }
    with collected() as warnings:
        _warn_of(matches, sizes)
        costs = {}
        for pair, found in _reconciled(matches, sizes, match).items():
            errors = np.asarray(found.residuals) / tolerance
            fits = errors <= 1 + _ROUNDING
            costs[pair] = PairCosts(found.pairs[fits], errors[fits] ** 2 / 4 - 1)
        labels = [np.full(size, -1) for size in sizes]
        if costs:
            labels = consistent_labels(sizes, costs, unlisted=_DISSENT, seed=seed)
    return MultiMatching(labels=labels, warnings=tuple(warnings))


def _reconciled(matches: _Matches, sizes: list[int], match: Callable[..., Matching]) -> _Matches:
    """The matches, with each choice between equally good motions made to agree with the others.

    Independent choices would contradict each other around a cycle of sets, and the labels would
    then mix several motions. So a match with an alternative is redone, pinned by the others.
    """
    kept = {pair: found for pair, found in matches.items() if not found.alternative}
    if len(kept) == len(matches):
        return kept
    starts = np.cumsum([0, *sizes]).tolist()
    points, linked = DisjointSet(range(starts[-1])), DisjointSet(range(len(sizes)))
    free = []
    for first, second in sorted(matches, key=lambda pair: pair not in kept):
        found = matches[first, second]
        if found.alternative and linked.connected(first, second):
            roots = [[points[k] for k in range(starts[n], starts[n + 1])] for n in (first, second)]
            pins = np.column_stack(np.intersect1d(roots[0], roots[1], return_indices=True)[1:])
            if not len(pins) or not (found := match(first, second, pins)).significant:
                continue
        elif found.alternative:
            free.append(f"{first} and {second}")
        kept[first, second] = found
        linked.merge(first, second)
        for i, j in found.pairs.tolist():
            points.merge(starts[first] + i, starts[second] + j)
    if free:
        warn(
            f"A symmetric or repeated pattern lets sets {free[0]}"
            + ", among others," * (len(free) > 1)
            + " match in another way as well. These labels are one of several equally good answers."
        )
    return kept


def _warn_of(matches: _Matches, sizes: list[int]) -> None:
    for first, second in [pair for pair, found in matches.items() if found.warnings][:1]:
        warn(f"Sets {first} and {second}: ", *matches[first, second].warnings[0].parts)
    linked = {k for pair in matches for k in pair}
    alone = ", ".join(str(k) for k, size in enumerate(sizes) if size and k not in linked)
    if alone and len(sizes) > 1:
        warn(f"These sets match no other better than chance would, and get no labels: {alone}")


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > 1:
        *_, large, largest = sorted(sizes)
        arguments.check_raw_size(large, largest, Argument("point_sets"))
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
