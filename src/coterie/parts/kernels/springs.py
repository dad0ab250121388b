"""Parts on springs: the distance transform that scores every centre, and where the parts went."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Singles
from coterie._jit import inline, kernel
from coterie._jit.simd import SINGLE_LANES, load, maximum, splat, store

SLACK = 4 * SINGLE_LANES
"""How far past its end the distance transform may read and write a scratch plane."""


class Deformation(NamedTuple):
    """For each part, along x and y, in cells."""

    rests: Indices
    """Its usual offset from the centre."""
    springs: Singles
    """The cost of a squared step from there."""
    reach: Indices
    """The furthest that it may move."""


@kernel
def add_parts(
    responses: Singles, deformation: Deformation, scratch: Singles, scores: Singles
) -> None:
    """To the score of each centre z, add every part's best of R(z + rest + d) - spring d^2.

    Outside the map a part responds 0.
    """
    (rests, springs, reach), (rows, columns) = deformation, scores.shape
    plane, spread = scratch[0], scratch[1]
    for p in range(len(responses)):
        rx, ry = reach[p, 0], reach[p, 1]
        left, top, pitch = rests[p, 0] - rx, rests[p, 1] - ry, columns + 2 * rx
        _embed(responses[p], columns, left, top, pitch, rows + 2 * ry, plane)
        _transform(plane, pitch, springs[p, 1], ry, rows * pitch, spread)
        _transform(spread, 1, springs[p, 0], rx, rows * pitch - 2 * rx, plane)
        for y in range(rows):
            source, out = plane[y * pitch :], scores[y]
            for x in range(columns):
                out[x] += source[x]


@inline
def _embed(
    response: Singles, columns: int, left: int, top: int, pitch: int, height: int, plane: Singles
) -> None:
    """The window of `response` with this corner and size, as a flat plane."""
    for i in range(height * pitch):
        plane[i] = 0
    begin, end = max(left, 0), min(left + pitch, columns)
    for y in range(max(top, 0), min(top + height, len(response))):
        source, out = response[y, begin:], plane[(y - top) * pitch + begin - left :]
        for x in range(end - begin):
            out[x] = source[x]


@inline
def _transform(
    plane: Singles, stride: int, spring: np.float32, reach: int, count: int, out: Singles
) -> None:
    """``out[i] = max(plane[i + (reach + d) * stride] - spring * d**2)`` over ``|d| <= reach``.

    Within so short a reach, trying every d in vectors beats the linear-time lower envelope.
    """
    n = SINGLE_LANES
    for i in range(0, count, SLACK):
        at = i + reach * stride
        a, b = load(plane, at), load(plane, at + n)
        c, e = load(plane, at + 2 * n), load(plane, at + 3 * n)
        for d in range(1, reach + 1):
            cost, low, high = splat(-spring * np.float32(d * d)), at - d * stride, at + d * stride
            a = maximum(a, maximum(load(plane, low), load(plane, high)) + cost)
            b = maximum(b, maximum(load(plane, low + n), load(plane, high + n)) + cost)
            c = maximum(c, maximum(load(plane, low + 2 * n), load(plane, high + 2 * n)) + cost)
            e = maximum(e, maximum(load(plane, low + 3 * n), load(plane, high + 3 * n)) + cost)
        for k, best in enumerate((a, b, c, e)):
            store(out, i + k * n, best)


@kernel
def settle(
    responses: Singles, columns: int, sides: Indices, deformation: Deformation, places: Indices
) -> None:
    """Move each part in `places` (objects, parts, 2) from its rest to its best cell."""
    _, springs, reach = deformation
    for k in range(len(places)):
        for p in range(places.shape[1]):
            response, best = responses[sides[k], p], np.float32(-np.inf)
            rest_x, rest_y = places[k, p, 0], places[k, p, 1]
            for y in range(rest_y - reach[p, 1], rest_y + reach[p, 1] + 1):
                down = springs[p, 1] * np.float32((y - rest_y) ** 2)
                for x in range(rest_x - reach[p, 0], rest_x + reach[p, 0] + 1):
                    inside = 0 <= y < len(response) and 0 <= x < columns
                    score = response[y, x] if inside else np.float32(0)
                    score -= down + springs[p, 0] * np.float32((x - rest_x) ** 2)
                    if score > best:
                        best, places[k, p, 0], places[k, p, 1] = score, x, y
