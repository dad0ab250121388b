"""Dual coordinate descent for a linear SVM (Hsieh et al., ICML 2008)."""

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._jit import kernel
from coterie.parts.arrays import Singles
from coterie.parts.kernels.vectors import dot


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
