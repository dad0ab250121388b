"""A dot product, and dual coordinate descent for a linear SVM (Hsieh et al., ICML 2008)."""

import numpy as np

from coterie._base.arrays import Floats, Indices, Singles
from coterie._jit import inline, kernel
from coterie._jit.simd import SINGLE_LANES, load, splat, total


@inline
def dot(a: Singles, b: Singles) -> float:
    """Vectorised by hand, since Numba would do so only if it could reorder every sum."""
    n = SINGLE_LANES
    whole = len(a) - len(a) % (4 * n)
    p = q = r = s = splat(np.float32(0))
    for k in range(0, whole, 4 * n):
        p = p + load(a, k) * load(b, k)
        q = q + load(a, k + n) * load(b, k + n)
        r = r + load(a, k + 2 * n) * load(b, k + 2 * n)
        s = s + load(a, k + 3 * n) * load(b, k + 3 * n)
    result = float(total((p + q) + (r + s)))
    for k in range(whole, len(a)):
        result += a[k] * b[k]
    return result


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
        slack[i] = margins[i] - signs[i] * dot(sample, weights)
        dual = min(max(duals[i] + slack[i] / norms[i], 0.0), costs[i])
        if dual != duals[i]:
            worst = max(worst, abs(dual - duals[i]) * norms[i])
            step, duals[i] = np.float32((dual - duals[i]) * signs[i]), dual
            for k in range(len(weights)):
                weights[k] += step * sample[k]
    return worst
