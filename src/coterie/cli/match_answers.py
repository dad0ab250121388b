"""A match as the user reads it, under the files' own names."""

import csv
import io
import json
from collections.abc import Hashable

import numpy as np

from coterie.cli.match_inputs import Job
from coterie.cli.terminal import printable
from coterie.matching import Matching
from coterie.problem.arrays import Floats

_LISTED = 50


def as_json(match: Matching, job: Job) -> str:
    first, second = _ends(match, job)
    return json.dumps(
        {
            "pairs": _names(match, job),
            "labels": match.labels.tolist(),
            "source_points": first.tolist(),
            "target_points": second.tolist(),
            "residuals": _residuals(match),
            "transform": None if match.transform is None else match.transform.tolist(),
            "note": match.note,
            "p_value": match.p_value,
            "significant": match.significant,
            "motion": job.motion,
            "tolerance": job.tolerance,
        }
    )


def as_table(match: Matching, job: Job) -> str:
    first, second = _ends(match, job)
    axes = [f"{side}_{axis}" for side in ("source", "target") for axis in "xyz"[: first.shape[1]]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["source", "target", "residual", *axes])
    rows = zip(_names(match, job), _residuals(match), np.hstack([first, second]), strict=True)
    writer.writerows([*names, residual, *ends.tolist()] for names, residual, ends in rows)
    return text.getvalue()


def as_lines(match: Matching, job: Job) -> list[str]:
    lines = [f"Matched:   {_counts(match, job)}", *_listing(match, job)]
    if residuals := _residuals(match):
        typical = np.sqrt(np.mean(np.square(residuals)))
        lines.append(f"Residuals: {typical:.2g} root mean square, {max(residuals):.2g} at most")
    if match.transform is not None:
        lines += [f"Motion:    {_in_words(match.transform)}", "Transform:"]
        lines += ["".join(f" {cell:z13.7g}" for cell in row) for row in match.transform.round(12)]
    elif match.note:
        lines.append(f"Motion:    {match.note}")
    return [*lines, f"Verdict:   {_verdict(match)}"]


def draw(path: str, match: Matching, job: Job, titles: tuple[str, str]) -> None:
    from coterie.report.matches import Side, draw_matches

    sides = [
        Side(printable(title), file.points, () if photo is not None else file.names, photo)
        for title, file, photo in zip(titles, job[:2], job.photos or (None, None), strict=True)
    ]
    draw_matches(path, sides[0], sides[1], match, f"{_counts(match, job)}: {_verdict(match)}")


def _counts(match: Matching, job: Job) -> str:
    count, kind = len(match.pairs), "keypoints" if job.photos else "points"
    sizes = f"{len(job.source.points):,} and {len(job.target.points):,} {kind}"
    return f"{count:,} pair{'s' * (count != 1)} from {sizes}"


def _verdict(match: Matching) -> str:
    p_value = match.p_value or 0.0
    size = "p < 1e-12" if p_value < 1e-12 else f"p = {p_value:.1g}"
    if match.significant:
        return f"significant ({size})"
    return f"not significant ({size}); chance explains this match"


def _listing(match: Matching, job: Job) -> list[str]:
    if job.photos or len(match.pairs) > _LISTED:
        return ["  (--json or --save lists them)"] * bool(len(match.pairs))
    pairs = [f"{first} -> {second}" for first, second in _names(match, job)]
    width = max(map(len, pairs), default=0)
    rows = zip(pairs, _residuals(match), strict=True)
    return [f"  {pair:{width}}  {residual:.2g}" for pair, residual in rows]


def _in_words(transform: Floats) -> str:
    matrix, size = transform[:-1, :-1], len(transform) - 1
    scale, mirrored = float(np.linalg.norm(matrix[0])), np.linalg.det(matrix) < 0
    turn = matrix / scale * np.append(-1.0 if mirrored else 1.0, np.ones(size - 1))
    cosine = np.clip((np.trace(turn) - 1) / 2, -1, 1)
    angle = np.degrees(np.arctan2(turn[1, 0], turn[0, 0]) if size == 2 else np.arccos(cosine))
    steps = ["mirror x"] if mirrored else []
    steps += [f"rotate by {angle:z.2f} degrees"] if abs(angle) > 1e-5 else []
    steps += [f"scale by {scale:.5g}"] if abs(scale - 1) > 1e-9 else []
    shift = ", ".join(f"{cell:z.7g}" for cell in transform[:-1, -1].round(12))
    return ", ".join([*steps, f"shift by ({shift})"])


def _names(match: Matching, job: Job) -> list[list[Hashable]]:
    return [[job.source.names[i], job.target.names[j]] for i, j in match.pairs.tolist()]


def _ends(match: Matching, job: Job) -> tuple[Floats, Floats]:
    if not len(pairs := match.pairs):
        return np.zeros((0, 2)), np.zeros((0, 2))
    return job.source.points[pairs[:, 0]], job.target.points[pairs[:, 1]]


def _residuals(match: Matching) -> list[float]:
    return [] if match.residuals is None else match.residuals.tolist()
