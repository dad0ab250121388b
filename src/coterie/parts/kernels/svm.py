"""Dual coordinate descent for a linear SVM (Hsieh et al., ICML 2008)."""

import numpy as np

from coterie.parts.arrays import Singles
from coterie.problem.arrays import Floats, Indices
from coterie.search.kernels.jit import inline, kernel
from coterie.search.kernels.simd import SINGLE_LANES, lane, load, splat


@kernel
def descend(
    samples: Singles,
    signs: Floats,
    costs: Floats,
    margins: Floats,
    norms: Floats,
    order: Indices,
    duals: Floats,
    weights: Singles,
    slack: Floats,
) -> float:
    """Optimise the duals in `order`, one at a time. Return the worst violation that was met."""
    worst = 0.0
    for i in order:
        sample = samples[i]
        slack[i] = margins[i] - signs[i] * _dot(sample, weights)
        dual = min(max(duals[i] + slack[i] / norms[i], 0.0), costs[i])
        if dual != duals[i]:
            worst = max(worst, abs(dual - duals[i]) * norms[i])
            step, duals[i] = np.float32((dual - duals[i]) * signs[i]), dual
            for k in range(len(weights)):
                weights[k] += step * sample[k]
    return worst


@inline
def _dot(a: Singles, b: Singles) -> float:
    whole = len(a) - len(a) % (2 * SINGLE_LANES)
    even = odd = splat(np.float32(0))
    for k in range(0, whole, 2 * SINGLE_LANES):
        even = even + load(a, k) * load(b, k)
        odd = odd + load(a, k + SINGLE_LANES) * load(b, k + SINGLE_LANES)
    total = 0.0
    for k in range(SINGLE_LANES):
        total += lane(even + odd, k)
    for k in range(whole, len(a)):
        total += a[k] * b[k]
    return total
