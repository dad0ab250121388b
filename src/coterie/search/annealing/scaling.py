"""What all annealing streams of one search share, and the scales that follow from the problem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Mask
from coterie._jit.simd import REPLICAS
from coterie.search.adjacency import Adjacency
from coterie.search.annealing.kernels import THRESHOLDS, Landscape, Singles

KICK_SHARE = 10
"""Forcing items in may read so many times the entries that a plain sweep reads."""

_STIFFNESS = 0.5
"""Over the root of a row's length: the price of one typical cost of excess, in typical gains."""


class ScaledProblem(NamedTuple):
    problem: Adjacency
    land: Landscape
    start: Mask
    start_value: float
    """Minus infinity if `start` is not valid."""


def scaled_problem(
    problem: Adjacency, start: Mask, start_value: float, *, kicking: bool
) -> ScaledProblem:
    unit, rows = _typical_gain(problem), problem.rows_of.columns
    weights = 2 * problem.halves / unit
    if len(weights) and len(problem.conflicts.columns):
        # Items that conflict never earn their pair, and an eviction must not count it.
        paired, apart = (r.owners() << 32 | r.columns for r in (problem.pairs, problem.conflicts))
        weights[np.isin(paired, apart, assume_unique=True)] = 0
    lengths = np.maximum(np.bincount(rows, minlength=len(problem.lower)), 1)
    typical = np.bincount(rows, np.abs(problem.costs), len(lengths)) / lengths
    typical = np.where(typical > 0, typical, 1.0)
    uniform = np.random.default_rng(0).permutation(THRESHOLDS + REPLICAS) + 0.5
    uniform /= len(uniform)
    # With conflicts, the Metropolis rule would undo every even exchange within the same sweep.
    odds = uniform / (1 - uniform) if len(problem.conflicts.columns) else uniform
    land = Landscape(
        scores=_singles(problem.scores / unit),
        pairs=problem.pairs,
        weights=_singles(weights),
        conflicts=problem.conflicts,
        rows_of=problem.rows_of,
        costs=_singles(problem.costs / typical[rows]),
        lower=_singles(problem.lower / typical),
        upper=_singles(problem.upper / typical),
        stiffness=_singles(_STIFFNESS / np.sqrt(lengths)),
        thresholds=_singles(np.log(odds)),
        kicks=_kicks(problem) if kicking else np.zeros(0, np.uint8),
    )
    return ScaledProblem(problem, land, start, start_value)


def _singles(values: Floats) -> Singles:
    return np.clip(values, -1e15, 1e15).astype(np.float32)


def _typical_gain(problem: Adjacency) -> float:
    peak, count = float(np.abs(problem.halves).max(initial=0)) or 1.0, len(problem.scores)
    squares = np.bincount(problem.pairs.owners(), np.square(problem.halves / peak), count)
    sizes = np.abs(problem.scores) + 2 * peak * np.sqrt(squares)
    return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0


def _kicks(problem: Adjacency) -> NDArray[np.uint8]:
    """Items are forced in by how many more conflicts they have than their rivals."""
    conflicts, count = problem.conflicts, len(problem.scores)
    if len(problem.lower) or not len(conflicts.columns):
        return np.zeros(0, np.uint8)
    degrees, owners = conflicts.lengths(), conflicts.owners()
    near = np.bincount(owners, degrees[conflicts.columns], count)
    work = 1 + np.bincount(owners, near[conflicts.columns], count)
    urge = degrees**2 / np.maximum(near, 1)
    rates = urge * KICK_SHARE * (len(conflicts.columns) + 4 * count) / (urge * work).sum()
    return np.asarray(np.minimum(255 * rates, 255), np.uint8)
