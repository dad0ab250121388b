"""A fitted motion in words and as a matrix, with digits enough to apply it."""

import math

import numpy as np

from coterie._base.arrays import Floats


def digits_for(size: float, tolerance: float) -> int:
    """Significant digits that place coordinates of this size to a hundredth of the tolerance."""
    return min(max(math.ceil(math.log10(max(size / tolerance, 1.0))) + 3, 7), 17)


def as_rows(transform: Floats, digits: int) -> list[str]:
    rows = _tidy(transform, digits)
    return ["".join(f" {cell:z{digits + 6}.{digits}g}" for cell in row) for row in rows]


def in_words(transform: Floats, digits: int, kind: str | None) -> str:
    matrix, size = transform[:-1, :-1], len(transform) - 1
    if kind == "homography":
        return "homography" + ", mirrored" * bool(np.linalg.det(transform) < 0)
    if kind == "affine":
        scales = " and ".join(f"{scale:.5g}" for scale in np.linalg.svd(matrix)[1])
        mirrored = ", mirrored" * bool(np.linalg.det(matrix) < 0)
        return f"affine{mirrored}, which scales its main axes by {scales}"
    scale, mirrored = float(np.linalg.norm(matrix[0])), np.linalg.det(matrix) < 0
    turn = matrix / scale * np.append(-1.0 if mirrored else 1.0, np.ones(size - 1))
    sine = turn[1, 0] if size == 2 else np.linalg.norm(turn - turn.T) / math.sqrt(8)
    angle = math.degrees(math.atan2(sine, (np.trace(turn) - size + 2) / 2))
    angle = 180.0 if round(angle, 2) == -180 else angle
    degrees = f"{angle:.2f}" if abs(angle) >= 0.1 else f"{angle:.2g}"
    steps = ["mirror x"] if mirrored else []
    steps += [f"rotate by {degrees} degrees"] if abs(angle) > 10.0 ** (2 - digits) else []
    steps += [f"scale by {scale:.{digits - 2}g}"] if abs(scale - 1) > 10.0 ** (-2 - digits) else []
    shift = ", ".join(f"{cell:z.{digits}g}" for cell in _tidy(transform, digits)[:-1, -1])
    return ", ".join([*steps, f"shift by ({shift})"])


def _tidy(transform: Floats, digits: int) -> Floats:
    """Without the rounding errors that would print in place of zeros."""
    tidy: Floats = transform.round(digits + 5)
    return tidy
