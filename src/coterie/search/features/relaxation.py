"""What no selection of embeddings can exceed, and which items come closest to that.

With S the sum of the chosen vectors, the value is ``sum(own) + scale / 2 * |S|^2``, where an item's
own part is ``score - scale / 2 * |f|^2``. For a negative scale that is concave in S, so it lies
under its tangent at any point P. The tangent is a sum over items, ``own + scale * f.P``, less
``scale / 2 * |P|^2``, and its maximum is a bound. The best P is found by Frank-Wolfe steps among a
working set of items, which each pass over all items extends.
"""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, largest
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.picks import Choice
from coterie.search.features.scan import Late

_PASSES = 6
_NEWCOMERS = 512
_MOST_STEPS = 200
_PRODUCTS_A_PASS = 3e7
_SLACK = 1e-13
"""More than the rounding of a bound's sums, relative to their terms."""


class Relaxation(NamedTuple):
    bound: float
    merits: Floats
    """Per item: how well it suits a good selection, whatever else is in it."""


def relax(indexed: IndexedProblem, late: Late, steps: int = _MOST_STEPS) -> Relaxation:
    """It makes at most so many Frank-Wolfe `steps` after each pass over all items."""
    choice = Choice.beside(indexed, indexed.rules.include)
    by_lengths = _by_lengths(indexed, choice)
    if indexed.pairs.scale >= 0 or choice.most <= 1:
        return by_lengths
    by_tangent = _by_tangent(indexed, choice, late, min(steps, _MOST_STEPS))
    return by_tangent._replace(bound=min(by_lengths.bound, by_tangent.bound))


def _by_lengths(indexed: IndexedProblem, choice: Choice) -> Relaxation:
    """As if each item were parallel, or opposite, to the longest others."""
    pairs, include = indexed.pairs, indexed.rules.include
    lengths = np.sqrt(pairs.squares)
    longest = lengths[choice.items][largest(lengths[choice.items], choice.most - 1)].sum()
    gains = indexed.gains(include) if len(include) else indexed.scores
    merits = gains + abs(pairs.scale) / 2 * longest * lengths
    best = merits[choice.items[choice.best(merits[choice.items])]]
    return Relaxation(_safe_sum(np.append(best, indexed.value(include))), merits)


def _by_tangent(indexed: IndexedProblem, choice: Choice, late: Late, steps: int) -> Relaxation:
    pairs, include = indexed.pairs, indexed.rules.include
    own = indexed.scores - pairs.scale / 2 * pairs.squares
    point, working = np.zeros(pairs.vectors.shape[1]), np.zeros(0, np.int64)
    best, mixture = Relaxation(np.inf, own), None
    for turn in range(_PASSES):
        merits = own + pairs.dots(point) if turn else own
        values = merits[choice.items]
        chosen = choice.best(values)
        selected = np.append(include, choice.items[chosen])
        bound = _safe_sum(np.append(merits[selected], -pairs.scale / 2 * np.square(point).sum()))
        if bound < best.bound:
            best = Relaxation(bound, merits)
        if (turn and np.isin(chosen, working).all()) or turn + 1 == _PASSES or late():
            break
        working = np.union1d(np.union1d(working, chosen), choice.promising(values, _NEWCOMERS))
        mixture = mixture or _Mixture(float(own[selected].sum()), pairs.summed(selected))
        point, mixture = _descend(indexed, choice.among(working), own, mixture, steps)
    return best


class _Mixture(NamedTuple):
    """A weighted mean of selections: of their own parts, and of their summed vectors."""

    own: float
    vector: Floats


def _descend(
    indexed: IndexedProblem, choice: Choice, own: Floats, mixture: _Mixture, steps: int
) -> tuple[Floats, _Mixture]:
    """The point with the lowest bound among these items, and where the steps ended."""
    pairs, include = indexed.pairs, indexed.rules.include
    vectors, owns = pairs.vectors[choice.items], own[choice.items]
    fixed = _Mixture(float(own[include].sum()), pairs.summed(include))
    lowest, point = np.inf, mixture.vector
    for _ in range(int(np.clip(_PRODUCTS_A_PASS / max(1, vectors.size), 1, steps))):
        slope = pairs.scale * mixture.vector
        chosen: Indices = choice.best(owns + np.einsum("ij,j->i", vectors, slope))
        more_own = fixed.own + float(owns[chosen].sum()) - mixture.own
        way = fixed.vector + vectors[chosen].sum(axis=0, dtype=np.float64) - mixture.vector
        rise, bend = more_own + (slope * way).sum(), -pairs.scale * np.square(way).sum()
        if (bound := mixture.own + (slope * mixture.vector).sum() / 2 + rise) < lowest:
            lowest, point = bound, mixture.vector
        if rise <= 0:
            break
        step = 1.0 if rise >= bend else rise / bend
        mixture = _Mixture(mixture.own + step * more_own, mixture.vector + step * way)
    return point, mixture


def _safe_sum(terms: Floats) -> float:
    return float(terms.sum() + _SLACK * np.abs(terms).sum())
