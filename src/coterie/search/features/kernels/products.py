"""Dot products of many vectors with a few, summed in one fixed order on any number of threads."""

from typing import Any

from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices
from coterie._jit import inline, kernel
from coterie._jit.simd import load, natural, splat, store

Numbers = NDArray[Any]


@kernel
def multiply(rows: Numbers, queries: Numbers, products: Numbers) -> None:
    """``products[i, width * b + k] = rows[i] . queries[b, :, k]``, where two vectors fill `width`.

    Six rows at a time make twelve sums, which fit the registers and hide the wait for each other.
    """
    last, lanes = len(rows) - 1, queries.shape[2] // 2
    for top in range(0, len(rows), 6):
        i, j, k = natural(top), natural(min(top + 1, last)), natural(min(top + 2, last))
        p, q, r = natural(min(k + 1, last)), natural(min(k + 2, last)), natural(min(k + 3, last))
        for block in range(len(queries)):
            zero = splat(rows.dtype.type(0))
            a = b = c = d = e = f = (zero, zero)
            for dimension in range(rows.shape[1]):
                column = queries[block, dimension]
                both = load(column, 0), load(column, lanes)
                a, b = _add(a, both, rows[i, dimension]), _add(b, both, rows[j, dimension])
                c, d = _add(c, both, rows[k, dimension]), _add(d, both, rows[p, dimension])
                e, f = _add(e, both, rows[q, dimension]), _add(f, both, rows[r, dimension])
            for row, sums in ((i, a), (j, b), (k, c), (p, d), (q, e), (r, f)):
                store(products[row], 2 * lanes * block, sums[0])
                store(products[row], 2 * lanes * block + lanes, sums[1])


@inline
def _add(sums: Any, vectors: Any, factor: float) -> Any:
    return sums[0] + vectors[0] * splat(factor), sums[1] + vectors[1] * splat(factor)


@kernel
def keep_best(
    first: int, products: Numbers, scores: Floats, barred: Indices, items: Indices, gains: Floats
) -> None:
    """Enter the items from `first` on in each query's list, unless its bit of `barred` is set.

    Column q of `items` and `gains` is the list of query q, from the least gain up.
    """
    floors = gains[0]
    for row in range(len(products)):
        item, hits = natural(first + row), 0
        score = scores[item]
        for query in range(len(floors)):
            hits += score + products[row, query] > floors[query]
        for query in range(len(floors) if hits else 0):
            gain = score + products[row, query]
            if gain > floors[query] and not barred[item] >> query & 1:
                _insert(items, gains, query, item, gain)


@inline
def _insert(items: Indices, gains: Floats, query: int, item: int, gain: float) -> None:
    place = 0
    while place + 1 < len(gains) and gains[place + 1, query] < gain:
        items[place, query], gains[place, query] = items[place + 1, query], gains[place + 1, query]
        place += 1
    items[place, query], gains[place, query] = item, gain
