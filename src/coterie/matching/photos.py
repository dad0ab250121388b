"""Candidate matches between two photos, from SIFT. This needs the ``vision`` extra."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices
from coterie._base.images import Pixels
from coterie.matching.descriptors import nearest_descriptors
from coterie.matching.points import motions

_LONGEST_SIDE = 2000
"""Larger photos are shrunk first: SIFT needs about 200 bytes a pixel."""

_FEATURES = 12_000
_CONTRAST = 0.02
_TOLERANCE = 2.0
_RIVALS = 2

_PLENTY, _CLEAR = 0.2, 0.3
"""The share of the keypoints that puts a match beyond doubt; and the score of a clear likeness."""


class Keypoints(NamedTuple):
    """Arguments for `match_points`. Points are (x, y) in pixels; (0, 0) is the first's centre."""

    source: Floats
    target: Floats
    candidates: Indices
    scores: Floats
    tolerance: float
    """A tolerance that suits the resolution at which the points were found."""


def keypoints(source: Pixels, target: Pixels, *, mirror: bool = False) -> Keypoints:
    """Each source keypoint with the two target keypoints that look most like it.

    A score is how much nearer a descriptor is than the next. No candidate is dropped for a poor
    score, since geometry is the better judge.
    """
    (first, owners, ours), (second, partners, theirs) = _features(source), _features(target)
    if mirror:
        # SIFT does not recognise a mirrored patch, so the mirrored photo is described as well.
        places, more, descriptors = _features(np.ascontiguousarray(source[:, ::-1]))
        places[:, 0] = source.shape[1] - 1 - places[:, 0]
        owners, ours = np.append(owners, len(first) + more), np.vstack([ours, descriptors])
        first = np.vstack([first, places])
    tolerance = _TOLERANCE / _shrinking(target, _LONGEST_SIDE)
    if not len(theirs):
        return Keypoints(first, second, np.zeros((0, 2), np.int64), np.zeros(0), tolerance)
    nearest, distances = nearest_descriptors(ours, theirs, min(_RIVALS + 1, len(theirs)))
    following = np.column_stack([distances[:, 1:], np.full(len(distances), 2.0)])
    scores = (1 - distances / np.maximum(following, 1e-6))[:, :_RIVALS]
    # A runner-up is at best as likely as a winner that only just won.
    scores[:, 1:] -= 1
    rows, columns = np.indices(scores.shape).reshape(2, -1)
    candidates = np.column_stack([owners[rows], partners[nearest[rows, columns]]])
    return Keypoints(first, second, candidates, scores.ravel(), tolerance)


def is_mirrored(photos: tuple[Pixels, Pixels], found: Keypoints, pairs: int) -> bool:
    """Whether a match of so many `pairs` only covers the symmetric parts of a mirror image."""
    if pairs >= _PLENTY * min(len(found.source), len(found.target)):
        return False
    flipped = keypoints(np.ascontiguousarray(photos[0][:, ::-1]), photos[1])
    own, other = (int((each.scores > _CLEAR).sum()) for each in (found, flipped))
    return other > 2 * max(own, pairs)


def _shrinking(photo: Pixels, side: int) -> float:
    return float(min(side / max(photo.shape), 1.0))


def small_grey(photo: Pixels, side: int) -> tuple[NDArray[Any], Floats]:
    """The photo in grey and no larger than `side`, and the matrix from its pixels to those."""
    size = np.array(photo.shape[1::-1])
    small = np.maximum(np.rint(size * _shrinking(photo, side)), 1).astype(int)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, small.tolist(), interpolation=cv2.INTER_AREA)
    return grey, motions.homogeneous(np.diag(small / size), (small / size - 1) / 2)


def _features(photo: Pixels) -> tuple[Floats, Indices, NDArray[np.float32]]:
    """The distinct places, the place of each descriptor, and the descriptors, of length 1."""
    grey, down = small_grey(photo, _LONGEST_SIDE)
    sift = cv2.SIFT.create(_FEATURES, contrastThreshold=_CONTRAST, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(grey, None)
    if not found:
        return np.zeros((0, 2)), np.zeros(0, np.int64), np.zeros((0, 128), np.float32)
    # SIFT describes a place once for each strong orientation.
    places, owners = np.unique([point.pt for point in found], axis=0, return_inverse=True)
    # Square roots compare histograms better than the counts do (RootSIFT).
    roots = np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1))
    return (places - down[:2, 2]) / down.diagonal()[:2], owners, roots.astype(np.float32)
