"""Aligning and warping the pixels of two photos. This needs the ``vision`` extra."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from coterie._base.images import Pixels
from coterie.matching.photos import Keypoints, small_grey
from coterie.matching.points import motions
from coterie.matching.results import Matching

_ALIGNED_SIDE, _ALIGNING_STEPS = 1000, 15
_GRID, _NEWTON_STEPS = 120, 8
_DEEP_TYPES = {".png": ("u2",), **dict.fromkeys((".tif", ".tiff"), ("u2", "i2", "f4"))}


def with_pixels(match: Matching, photos: tuple[Pixels, Pixels], found: Keypoints) -> Matching:
    """The mean of the keypoints' homography and the one that best aligns the pixels.

    Their errors differ: keypoints drift under a slant, and pixels under a change of light. Where
    the pixels disagree with the keypoints, something moves or glares, and they are ignored.
    """
    if match.transform is None or match.tolerance is None:
        return match
    (first, down), (second, other_down) = (small_grey(photo, _ALIGNED_SIDE) for photo in photos)
    start = other_down @ match.transform @ np.linalg.inv(down)
    stop = cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, _ALIGNING_STEPS, 1e-5
    try:
        matrix = (start / start[2, 2]).astype(np.float32)
        # Pure black is padding, whose edge would pull on the alignment.
        shown = cv2.erode((second > 0).astype(np.uint8), np.ones((9, 9), np.uint8))
        cv2.findTransformECC(first, second, matrix, cv2.MOTION_HOMOGRAPHY, stop, shown)
    except cv2.error:
        return match
    points, partners = found.source[match.pairs[:, 0]], found.target[match.pairs[:, 1]]
    aligned = replace(match, transform=np.linalg.inv(other_down) @ matrix @ down).apply(points)
    if not np.linalg.norm(aligned - match.apply(points), axis=1).mean() < match.tolerance / 2:
        return match
    places = match.apply(points)
    mean = motions.transform(places, (aligned + places) / 2, "homography") @ match.transform
    residuals = np.linalg.norm(replace(match, transform=mean).apply(points) - partners, axis=1)
    labels = match.labels.copy()
    labels[match.pairs[residuals > match.tolerance, 0]] = -1
    residuals = residuals[residuals <= match.tolerance]
    return replace(match, labels=labels, transform=mean / mean[2, 2], residuals=residuals)


def warped_file(
    path: str, photo: Pixels, match: Matching, shape: tuple[int, ...], suffix: str
) -> bytes:
    """The warped `photo` as a file. Samples of over 8 bits at `path` are kept if the format can."""
    samples = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    alike = samples is not None and samples.shape[:2] == photo.shape[:2]
    if samples is None or not alike or samples.dtype not in _DEEP_TYPES.get(suffix, ()):
        samples = cv2.cvtColor(photo, cv2.COLOR_RGB2BGR)
    return bytes(cv2.imencode(suffix, warped(samples, match, shape))[1])


def warped(source: NDArray[Any], match: Matching, shape: tuple[int, ...]) -> NDArray[Any]:
    """The source as the target's camera would see it, in a black photo of this shape."""
    height, width = shape[:2]
    if match.transform is not None:
        return np.asarray(cv2.warpPerspective(source, match.transform, (width, height)))
    # Each pixel needs its origin, so the motion is inverted on a grid, by Newton's method.
    step = max(max(height, width) // _GRID, 1)
    rows, columns = np.indices((height // step + 3, width // step + 3))
    wanted = (np.dstack([columns, rows]) - 0.5) * step - 0.5
    origins = np.zeros_like(wanted) + np.array(source.shape[1::-1]) / 2
    for _ in range(_NEWTON_STEPS):
        places = match.apply(origins)
        slopes = np.stack([match.apply(origins + axis) - places for axis in np.eye(2)], axis=-1)
        origins += (np.linalg.pinv(slopes) @ (wanted - places)[..., None])[..., 0]
        origins = origins.clip(-max(source.shape), 2 * max(source.shape))
    fine = cv2.resize(origins.astype(np.float32), None, fx=step, fy=step)[step:, step:]
    table = np.ascontiguousarray(fine[:height, :width])
    return np.asarray(cv2.remap(source, table[..., 0], table[..., 1], cv2.INTER_LINEAR))
