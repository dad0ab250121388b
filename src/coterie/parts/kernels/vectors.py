"""A dot product in vectors, which Numba makes only if it may reorder every sum."""

import numpy as np

from coterie._jit import inline
from coterie._jit.simd import SINGLE_LANES, load, splat, total
from coterie.parts.arrays import Singles


@inline
def dot(a: Singles, b: Singles) -> float:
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
