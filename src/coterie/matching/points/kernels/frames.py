"""Three-vectors as tuples, and the frame that a direction spans. Flat sets have z = 0."""

import math

from coterie._base.arrays import Floats
from coterie._jit import inline

Vector = tuple[float, float, float]
Frame = tuple[Vector, Vector, Vector]

UPRIGHT: Frame = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@inline
def row(table: Floats, k: int) -> Vector:
    return table[k, 0], table[k, 1], table[k, 2]


@inline
def put(table: Floats, k: int, u: Vector) -> None:
    table[k, 0], table[k, 1], table[k, 2] = u


@inline
def dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inline
def times(u: Vector, factor: float) -> Vector:
    return u[0] * factor, u[1] * factor, u[2] * factor


@inline
def minus(u: Vector, v: Vector) -> Vector:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@inline
def frame_along(u: Vector, length: float) -> Frame:
    """Right-handed axes of this length, the first along `u`. For a flat `u` the third is z."""
    x, y, z = times(u, 1 / math.sqrt(dot(u, u)))
    side = (-y, x, 0.0) if abs(z) < 0.9 else (0.0, -z, y)
    p, q, r = times(side, 1 / math.sqrt(dot(side, side)))
    third = (y * r - z * q, z * p - x * r, x * q - y * p)
    return times((x, y, z), length), times((p, q, r), length), times(third, length)


@inline
def write_motion(motion: Floats, source: Frame, target: Frame, cos: float, sin: float) -> None:
    """The matrix that takes one frame to the other, rolled about their first axis."""
    for i in range(3):
        for j in range(3):
            second = cos * source[1][j] - sin * source[2][j]
            third = sin * source[1][j] + cos * source[2][j]
            motion[i, j] = target[0][i] * source[0][j] + target[1][i] * second
            motion[i, j] += target[2][i] * third
