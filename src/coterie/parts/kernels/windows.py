"""Square windows of a stack of planes: copying some, and filtering all."""

import numpy as np

from coterie._base.arrays import Indices, Singles
from coterie._jit import kernel
from coterie._jit.simd import SINGLE_LANES, load, natural, splat, store

FILTERS_AT_ONCE = 4
PLACES_AT_ONCE = 3 * SINGLE_LANES


@kernel
def gather(values: Singles, taps: Indices, starts: Indices, out: Singles) -> None:
    """``out[k, t] = values[starts[k] + taps[t]]``. A negative start leaves its row alone."""
    for k in range(len(starts)):
        if starts[k] >= 0:
            for t in range(len(taps)):
                out[k, t] = values[natural(starts[k] + taps[t])]


@kernel
def correlate(values: Singles, taps: Indices, filters: Singles, out: Singles) -> None:
    """``out[f, i] = sum(filters[f] * values[i + taps])``.

    Twelve sums, four filters by three vectors of places, stay in registers throughout.
    """
    places, lanes = out.shape[1], SINGLE_LANES
    for block in range(0, places, PLACES_AT_ONCE):
        i = min(block, places - PLACES_AT_ONCE)
        for f in range(0, len(filters), FILTERS_AT_ONCE):
            a, b, c, d = filters[f], filters[f + 1], filters[f + 2], filters[f + 3]
            a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = d0 = d1 = d2 = splat(np.float32(0))
            for t in range(len(taps)):
                at = i + taps[t]
                x0, x1 = load(values, at), load(values, at + lanes)
                x2 = load(values, at + 2 * lanes)
                w = splat(a[t])
                a0, a1, a2 = a0 + w * x0, a1 + w * x1, a2 + w * x2
                w = splat(b[t])
                b0, b1, b2 = b0 + w * x0, b1 + w * x1, b2 + w * x2
                w = splat(c[t])
                c0, c1, c2 = c0 + w * x0, c1 + w * x1, c2 + w * x2
                w = splat(d[t])
                d0, d1, d2 = d0 + w * x0, d1 + w * x1, d2 + w * x2
            for k, sums in enumerate(((a0, a1, a2), (b0, b1, b2), (c0, c1, c2), (d0, d1, d2))):
                for v in range(3):
                    store(out[f + k], i + v * lanes, sums[v])
