"""Boxes as rows of x1, y1, x2, y2: 0-based and continuous, so that a width is x2 - x1."""

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask


def sizes(boxes: Floats) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def areas(boxes: Floats) -> Floats:
    return np.asarray(sizes(boxes).prod(axis=-1))


def around(centre: Floats, size: Floats) -> Floats:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def clipped(boxes: Floats, width: float, height: float) -> Floats:
    return np.clip(boxes, 0, [width, height, width, height])


def intersections(a: Floats, b: Floats) -> Floats:
    """The area that each of `a` shares with each of `b`."""
    across = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    down = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    return np.asarray(np.maximum(across, 0) * np.maximum(down, 0))


def iou(a: Floats, b: Floats) -> Floats:
    shared = intersections(a, b)
    return np.asarray(shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-12))


def covered(a: Floats, b: Floats) -> Floats:
    """The share of each of `a` that lies within each of `b`."""
    return np.asarray(intersections(a, b) / np.maximum(areas(a)[:, None], 1e-12))


def holding(boxes: Floats, points: Floats) -> Mask:
    """Whether any of the boxes holds each point."""
    within = (points[:, None] >= boxes[:, :2]) & (points[:, None] <= boxes[:, 2:])
    return np.asarray(np.any(np.all(within, axis=2), axis=1))


def suppress(boxes: Floats, scores: Floats, overlap: float, cover: float, most: int) -> Indices:
    """Non-maximum suppression: the boxes kept, best first.

    A box is dropped if a better one has an IoU above `overlap` with it, or holds more than the
    share `cover` of it.
    """
    order = np.argsort(-scores, kind="stable")
    left, top, right, bottom = np.ascontiguousarray(boxes[order].T)
    area = (right - left) * (bottom - top)
    alive, kept = np.flatnonzero(area > 0), list[int]()
    while len(alive) and len(kept) < most:
        k, rest = alive[0], alive[1:]
        across = np.minimum(right[rest], right[k]) - np.maximum(left[rest], left[k])
        down = np.minimum(bottom[rest], bottom[k]) - np.maximum(top[rest], top[k])
        shared, theirs = np.maximum(across, 0) * np.maximum(down, 0), area[rest]
        alive = rest[(shared <= overlap * (area[k] + theirs - shared)) & (shared <= cover * theirs)]
        kept.append(k)
    return order[kept]
