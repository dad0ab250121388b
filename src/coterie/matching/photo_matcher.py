"""The `match_photos` function. It loads OpenCV only when it is called."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from coterie._base import extras
from coterie._base.arguments import finite_number
from coterie._base.errors import Argument, CoterieWarning
from coterie._base.warnings import collected, warn
from coterie.matching.points.matcher import match_points
from coterie.matching.results import Matching

if TYPE_CHECKING:
    from coterie._base.images import ImageLike

_DEEP = 1.5
"""A scene is not flat if a deformable motion has so many times the pairs of a homography."""


def match_photos(
    source: ImageLike,
    target: ImageLike,
    *,
    motion: str | None = None,
    tolerance: float | None = None,
    mirror: bool = False,
    time_limit: float | None = None,
    seed: int = 0,
) -> Matching:
    """Find the motion from one photo to another. This needs the ``vision`` extra.

    Points are (x, y) in pixels of the upright photo, from the centre of the top left one. The
    result's `keypoints` holds those that its `pairs` refer to, and `apply` moves any. Each SIFT
    keypoint of the source has its two most similar of the target as candidates.

    Parameters
    ----------
    source, target
        Paths, or RGB arrays.
    motion
        As for `match_points`. By default a homography, unless a deformable motion fits much
        better, as it does for scenes in depth. The result's `motion` says which.
    tolerance
        In the target's pixels. By default 2, and more in proportion for a photo of over 2,000.
    mirror
        As for `match_points`.
    time_limit
        As for `match_points`. Without a `motion`, each of the two gets half of the time.
    seed
        As for `match_points`.

    Raises
    ------
    InputError
        For a malformed argument, or a photo that cannot be read.
    """
    extras.require("vision", "Matching photos")
    from coterie._base.images import read_image
    from coterie.matching.photos import is_mirrored, keypoints
    from coterie.matching.pixels import with_pixels

    photos = read_image(source, "source"), read_image(target, "target")
    found = keypoints(*photos, mirror=mirror)
    job: dict[str, Any] = found._asdict() | {
        "mirror": mirror,
        "time_limit": time_limit,
        "seed": seed,
    }
    job["tolerance"] = found.tolerance if tolerance is None else tolerance
    if motion is None and time_limit is not None:
        job["time_limit"] = finite_number(time_limit, "time_limit", positive=True) / 2
    with collected(withhold=True):
        match = match_points(**job, motion="homography" if motion is None else motion)
        if motion is None and (match.warnings or not match.significant):
            bent = match_points(**job, motion="deformable")
            more = len(bent.pairs) >= _DEEP * len(match.pairs) or not match.significant
            match = bent if bent.significant and more else match
        if motion is None:
            match = replace(match, p_value=min(2 * match.p_value, 1.0))
    if not mirror and match.significant and is_mirrored(photos, found, len(match.pairs)):
        advice = "The photos look much more alike if one is mirrored. To match them so, pass "
        match = replace(match, p_value=1.0, alternative=None)
        match = replace(match, warnings=(CoterieWarning(advice, Argument("mirror", True), "."),))
    if match.motion == "homography" and match.significant:
        match = with_pixels(match, photos, found)
    for warning in match.warnings:
        warn(*warning.parts)
    other = match.alternative and replace(match.alternative, keypoints=found[:2])
    return replace(match, keypoints=found[:2], alternative=other)
