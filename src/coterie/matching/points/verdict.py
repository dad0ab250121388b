"""The final p-value of a match, which allows for coordinates that were rounded.

Whole numbers coincide exactly far more often than real numbers come close. So on a lattice, no
pair counts as closer than rounding alone would leave it.
"""

import math

import numpy as np

from coterie._base.arrays import Floats
from coterie.matching.points.hypotheses import Hypothesis
from coterie.matching.points.sets import radius

_ROUNDING = {1: 0.3, 2: 0.42, 3: 0.52}
"""The root mean square distance to a lattice of step 1, rounded up, by dimension."""

_EXACT, _GAPS = 1e-3, 200
_LEAST_JITTER = 0.15


def log_p_value(found: Hypothesis) -> float:
    sets, match, size = found.sets, found.match, found.null.density.dimension
    count, most = len(match.pairs), max(len(sets.source), len(sets.target))
    # Two whole patterns are alike in a way that their lattice does not explain.
    if not found.significant or 4 <= count == most:
        return found.log_p_value
    start, end = sets.ends(match.pairs)
    scale = radius(end) / (radius(start) or 1.0)
    steps = scale * lattice_step(sets.source, size), lattice_step(sets.target, size)
    residual = float(np.median(sets.residuals(match.pairs, match.places)))
    # A drawing on a lattice, against measurements that are on none, is no such case. But exact
    # coincidences show that the other set is a lattice too, which has been turned.
    finest = _ROUNDING[size] * (max(steps) if residual < _EXACT * max(steps) else min(steps))
    if finest <= found.null.density.finest:
        return found.log_p_value
    if match.matrix is not None:
        return found.null.log_p_value(match, finest)
    excess = math.log(max(finest / max(residual, _LEAST_JITTER), 1.0))
    return min(found.log_p_value + (count - 1) * size * excess, 0.0)


def lattice_step(points: Floats, size: int) -> float:
    """The side of a cell of the lattice that the points are on, in `size` dimensions; or 0."""
    steps = sorted(_divisor(np.unique(column)) for column in points.T)[-size:]
    return float(math.prod(steps) ** (1 / size))


def _divisor(values: Floats) -> float:
    """The greatest common divisor of the gaps between sorted values, by Euclid's algorithm."""
    gaps = np.diff(values)
    noise = 1e-6 * np.median(gaps) + 1e-12 * np.abs(values).max() if len(gaps) else 0.0
    gaps = np.sort(gaps[gaps > noise])[:_GAPS]
    if len(gaps) < 2:
        return 0.0
    step = float(gaps[0])
    while step > 100 * noise:
        left = np.abs(gaps - step * np.rint(gaps / step))
        if left.max() <= 10 * noise:
            return step
        step = float(left[left > 10 * noise].min())
    return 0.0
