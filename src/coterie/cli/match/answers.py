"""A match as the user reads it, under the files' own names."""

import json
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from coterie._base import files
from coterie._base.arrays import Floats
from coterie.cli.match import motion
from coterie.cli.match.inputs import MatchInputs
from coterie.cli.spelling import warning_texts
from coterie.cli.terminal import printable
from coterie.formats.cells import csv_line
from coterie.formats.points import write_points
from coterie.matching import Matching

LISTED, UNLISTED = 50, "  (--json or --save lists them)"


def as_json(match: Matching, job: MatchInputs) -> str:
    other = match.alternative and _fields(match.alternative, job)
    settings = {"motion": match.motion, "tolerance": match.tolerance, "overlap": match.overlap}
    return json.dumps(
        {**_fields(match, job), "alternative": other, **settings, "warnings": warning_texts()}
    )


def _fields(match: Matching, job: MatchInputs) -> dict[str, object]:
    first, second = _ends(match, job)
    return {
        "pairs": _names(match, job),
        "labels": match.labels.tolist(),
        "source_points": first.tolist(),
        "target_points": second.tolist(),
        "residuals": _residuals(match),
        "transform": None if match.transform is None else match.transform.tolist(),
        "note": match.note,
        "p_value": match.p_value,
        "significant": match.significant,
    }


def as_table(match: Matching, job: MatchInputs) -> str:
    first, second = _ends(match, job)
    axes = [f"{side}_{axis}" for side in ("source", "target") for axis in "xyz"[: first.shape[1]]]
    rows = zip(_names(match, job), _residuals(match), np.hstack([first, second]), strict=True)
    lines = [csv_line([*names, residual, *ends.tolist()]) for names, residual, ends in rows]
    return "\n".join([",".join(["source", "target", "residual", *axes]), *lines, ""])


def as_lines(
    match: Matching, job: MatchInputs, *, mirror: bool, found_tolerance: bool
) -> list[str]:
    lines = [f"Matched:   {_counts(match, job)}", *_listing(match, job)]
    if residuals := _readable_residuals(match):
        typical = np.sqrt(np.mean(np.square(residuals)))
        lines.append(f"Residuals: {typical:.2g} root mean square, {max(residuals):.2g} at most")
    if match.overlap is not None:
        share = f"{match.overlap:.0%} of the source, at a voxel of {match.tolerance:.3g}"
        lines.append(f"Overlap:   {share}")
    elif found_tolerance and match.significant:
        lines.append(f"Tolerance: {match.tolerance:.3g}")
    if match.transform is not None:
        digits = _digits(match, job)
        lines += [
            f"Motion:    {motion.in_words(match.transform, digits, match.motion)}",
            "Transform:",
        ]
        lines += motion.as_rows(match.transform, digits)
    elif match.note:
        lines.append(f"Motion:    {match.note}")
    elif job.photos:
        lines.append("Motion:    deformable")
    lines.append(f"Verdict:   {verdict(match)}")
    if match.alternative:
        lines += _ambiguity(match, match.alternative, job)
    if not match.significant and len(match.pairs):
        lines.append(f"Try:       {_remedies(match, job, mirror=mirror)}")
    return lines


def _ambiguity(match: Matching, other: Matching, job: MatchInputs) -> list[str]:
    lines = [f"Ambiguous: another match, of {pair_count(other)}, is as good"]
    if other.transform is not None:
        lines.append(f"  {motion.in_words(other.transform, _digits(match, job), other.motion)}")
    own = np.flatnonzero(match.labels[other.pairs[:, 0]] != other.pairs[:, 1])
    if job.photos or not len(own):
        return [*lines, "  --json lists it"]
    first, second = _names(other, job)[own[0]]
    return [*lines, f"  it has {first} -> {second}; --json lists it, and --pin chooses"]


def _remedies(match: Matching, job: MatchInputs, *, mirror: bool) -> str:
    if match.overlap is not None:
        return (
            "a smaller --voxel, if the scans share only fine detail; check that their units agree"
        )
    remedies = ["a --tolerance of three or four times the noise"]
    if match.motion in ("translation", "rigid"):
        remedies.append("--motion similarity, if the units or the scale differ")
    if not mirror and match.motion != "translation":
        remedies.append("--mirror, if an axis is flipped")
    if (
        not job.photos
        and job.priority is None
        and job.candidates is None
        and len(match.labels) > LISTED
    ):
        remedies.append("--priority COLUMN, if the strongest points are the likeliest to be shared")
    return "; ".join(remedies)


def _digits(match: Matching, job: MatchInputs) -> int:
    sizes = (np.abs(file.points[np.isfinite(file.points)]) for file in (job.source, job.target))
    return motion.digits_for(max(own.max(initial=0.0) for own in sizes), match.tolerance or 1.0)


def write_warped(path: str, match: Matching, job: MatchInputs, source: str) -> None:
    """All of the source in the target's frame: its points, or its pixels."""
    if job.photos is None:
        write_points(path, job.source._replace(points=match.apply(job.source.points)))
        return
    from coterie.matching.pixels import warped_file

    (photo, target), suffix = job.photos, Path(path).suffix.lower()
    files.write_bytes(path, warped_file(source, photo, match, target.shape, suffix))


def draw(path: str, match: Matching, job: MatchInputs, titles: tuple[str, str]) -> None:
    from coterie.report.matches import Side, draw_matches

    sides = []
    for title, file, photo in zip(titles, job[:2], job.photos or (None, None), strict=True):
        names = (
            [printable(str(name)) for name in file.names]
            if photo is None and match.overlap is None
            else []
        )
        sides.append(Side(printable(title), file.points, names, photo))
    caption = f"{_counts(match, job)}: {verdict(match)}" + "; ambiguous" * bool(match.alternative)
    draw_matches(path, sides[0], sides[1], match, caption)


def _counts(match: Matching, job: MatchInputs) -> str:
    count, dimension = len(match.pairs), _ends(match, job)[0].shape[1]
    kind = "keypoints" if job.photos else "points" + f" in {dimension}-D" * bool(count)
    sizes = f"{len(job.source.points):,} and {len(job.target.points):,} {kind}"
    return f"{pair_count(match)} from {sizes}"


def pair_count(match: Matching) -> str:
    return f"{len(match.pairs):,} pair{'s' * (len(match.pairs) != 1)}"


def verdict(match: Matching) -> str:
    size = "p < 1e-12" if match.p_value < 1e-12 else f"p = {match.p_value:.1g}"
    if match.significant:
        return f"significant ({size})"
    return f"not significant ({size})" + "; chance explains this match" * bool(len(match.pairs))


def _listing(match: Matching, job: MatchInputs) -> list[str]:
    if job.photos or len(match.pairs) > LISTED:
        return [UNLISTED] * bool(len(match.pairs))
    pairs = [f"{first} -> {second}" for first, second in _names(match, job)]
    width = max(map(len, pairs), default=0)
    rows = zip(pairs, _readable_residuals(match), strict=True)
    return [f"  {pair:{width}}  {residual:.2g}" for pair, residual in rows]


def _names(match: Matching, job: MatchInputs) -> list[list[Hashable]]:
    return [[job.source.names[i], job.target.names[j]] for i, j in match.pairs.tolist()]


def _ends(match: Matching, job: MatchInputs) -> tuple[Floats, Floats]:
    if not len(pairs := match.pairs):
        return np.zeros((0, 2)), np.zeros((0, 2))
    return job.source.points[pairs[:, 0]], job.target.points[pairs[:, 1]]


def _readable_residuals(match: Matching) -> list[float]:
    """An exact match leaves rounding errors, which would print in place of zeros."""
    return [residual * (residual > 1e-6 * (match.tolerance or 0)) for residual in _residuals(match)]


def _residuals(match: Matching) -> list[float]:
    return [] if match.residuals is None else match.residuals.tolist()
