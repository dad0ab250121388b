"""A scan as an evenly thinned surface, with normals and descriptors. Lengths are in voxels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from coterie._base.arrays import Floats, Indices

_WANTED, _SAMPLE, _GUESSES = 4000, 30_000, 8
_LEAST_MERGED = 1.5
"""A voxel is no smaller than it takes to merge so many points, or there would be no surface."""

_NORMAL_NEIGHBOURS, _REACH = 12, 5.0
_BINS, _SHELLS = 7, 2


class Surface(NamedTuple):
    points: Floats
    tree: KDTree
    normals: Floats
    """Of either sign: a raw scan does not say where it was taken from."""


def voxel_size(points: Floats) -> float:
    """The size at which a scan thins to a few thousand points."""
    sample = points[np.random.default_rng(0).permutation(len(points))[:_SAMPLE]]
    distinct = len(np.unique(sample @ [1.0, np.e, np.pi]))
    wanted = min(_WANTED, distinct / _LEAST_MERGED)
    size = float(np.ptp(np.percentile(sample, [5, 95], axis=0), axis=0).max()) / wanted**0.5
    for _ in range(_GUESSES if size else 0):
        ratio = len(np.unique(cells(sample, size))) / wanted
        if abs(ratio - 1) < 0.05:
            break
        size *= ratio**0.6
    return float(size)


def cells(points: Floats, size: float) -> Indices:
    """A number for each point's cube. Cubes two million apart share one, which does no harm."""
    steps = np.floor(points / size).clip(-(2.0**60), 2.0**60).astype(np.int64) & (2**21 - 1)
    return np.asarray(steps[:, 0] << 42 | steps[:, 1] << 21 | steps[:, 2])


def thinned(points: Floats, size: float) -> Floats:
    """The mean of the points in each cube."""
    _, owners, counts = np.unique(cells(points, size), return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(owners, column) / counts for column in points.T])


def normals(tree: KDTree, places: Floats) -> Floats:
    around = tree.data[tree.query(places, range(1, min(_NORMAL_NEIGHBOURS, tree.n) + 1))[1]]
    around -= around.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.eigh(around.mT @ around)[1][:, :, 0])


def descriptors(surface: Surface) -> NDArray[np.float32]:
    """Histograms of how each point's neighbours lie and face, as in Rusu's FPFH; of length 1.

    A normal is turned away from the mean of its neighbours, so no pose or viewpoint matters.
    """
    count, ends = len(surface.points), surface.tree.query_pairs(_REACH, output_type="ndarray").T
    points, directions = (np.ascontiguousarray(a.T, np.float32) for a in surface[::2])
    offsets = points.take(ends[1], axis=1) - points.take(ends[0], axis=1)
    lengths = np.sqrt((offsets**2).sum(axis=0)).clip(1e-6)
    first, second = (directions.take(end, axis=1) for end in ends)
    rises = [(side * offsets).sum(axis=0) / lengths for side in (first, second)]
    cosines = np.tile((first * second).sum(axis=0), 2)
    owners, others = ends.ravel(), ends[::-1].ravel()
    own, other = np.append(rises[0], -rises[1]), np.append(rises[1], -rises[0])
    signs = np.where(np.bincount(owners, own, count) < 0, -1, 1).astype(np.float32)[owners]
    own, other = own * signs, other * signs * np.sign(cosines)
    shells = np.tile((lengths**2 * (_SHELLS / _REACH**2 * 0.999)).astype(np.int64), 2)
    histograms = []
    # Roots spread out the small angles, which are the common ones.
    bends = np.sqrt(np.sqrt((1 - cosines**2).clip(0))) * 2 - 1
    for values in (*(np.copysign(np.sqrt(np.abs(v)), v) for v in (own, other)), bends):
        bins = ((values + 1) * (_BINS / 2)).astype(np.int64).clip(0, _BINS - 1)
        keys = (owners * _SHELLS + shells) * _BINS + bins
        histograms.append(np.bincount(keys, minlength=count * _SHELLS * _BINS).reshape(count, -1))
    sizes = np.bincount(owners, minlength=count).clip(1)[:, None]
    table = (np.hstack(histograms) / sizes).astype(np.float32)
    near = shells == 0
    links = sparse.coo_array(
        (np.ones(near.sum(), np.float32), (owners[near], others[near])), (count, count)
    )
    table = np.sqrt(table + links @ table / links.sum(axis=1).clip(1)[:, None])
    return np.asarray(table / np.linalg.norm(table, axis=1, keepdims=True).clip(1e-9), np.float32)
