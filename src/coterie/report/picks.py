"""A picture of the picks among all the rows, projected onto a plane where needed."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from coterie._base import files
from coterie._base.arrays import Floats, Indices

_DRAWN, _FITTED, _LANDMARKS, _NAMED, _LONGEST_NAME = 20_000, 3_000, 300, 30, 24


def draw_picks(
    path: str, rows: Any, metric: str, titles: Sequence[str], picks: Mapping[int, str], caption: str
) -> None:
    """Write the picture, in the format of the path's suffix. `picks` maps rows to their names."""
    others = np.random.default_rng(0).permutation(len(rows))[:_DRAWN]
    drawn = np.append(others, np.array(list(picks), np.int64))
    points, labels = in_plane(rows, metric, titles, drawn)
    behind, (xs, ys) = points[: len(others)].T, points[len(others) :].T

    figure = Figure(figsize=(8, 7), dpi=100, layout="constrained")
    axes = figure.subplots()
    sample = "all rows" if len(others) == len(rows) else f"a sample of {len(others):,} rows"
    size = np.clip(20_000 / len(others), 3, 25)
    axes.scatter(
        behind[0], behind[1], s=size, c="#a9b4c0", linewidths=0, label=sample, rasterized=True
    )
    size = np.clip(8_000 / max(len(picks), 1), 10, 70)
    axes.scatter(xs, ys, s=size, c="#d1410c", edgecolors="white", linewidths=0.6, label="picks")
    for name, x, y in zip(picks.values(), xs, ys, strict=True) if len(picks) <= _NAMED else ():
        short = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}..."
        axes.annotate(short, (x, y), (5, 5), textcoords="offset points", size=9, parse_math=False)
    if rows.shape[1] > 1:
        axes.set_aspect("equal", "datalim")
    axes.set_xlabel(labels[0], parse_math=False)
    axes.set_ylabel(labels[1], parse_math=False)
    axes.set_title(caption, parse_math=False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(picture, format=Path(path).suffix[1:].lower())
    files.write_bytes(path, picture.getvalue())


def in_plane(
    rows: Any, metric: str, titles: Sequence[str], drawn: Indices
) -> tuple[Floats, Sequence[str]]:
    """Where the `drawn` rows lie, and the axes' labels. The first of them fix the projection."""
    if metric == "precomputed":
        return _from_distances(rows, drawn), [f"scaling of the distances, axis {k}" for k in (1, 2)]
    points = rows[drawn].astype(np.float64)
    if metric == "cosine":
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    if points.shape[1] <= 2:
        labels = titles or [f"column {k}" for k in range(points.shape[1])]
        return np.column_stack([points, drawn])[:, :2], [*labels, "row"]
    points -= points[:_FITTED].mean(axis=0)
    _, lengths, directions = np.linalg.svd(points[:_FITTED], full_matrices=False)
    shares = lengths**2 / (np.sum(lengths**2) or 1.0)
    labels = [f"principal component {k + 1} ({shares[k]:.0%} of the variance)" for k in (0, 1)]
    return points @ directions[:2].T, labels


def _from_distances(distances: Any, drawn: Indices) -> Floats:
    """Classical multidimensional scaling of a few landmarks, which then place the other rows."""
    landmarks = drawn[:_LANDMARKS]
    squares = distances[np.ix_(drawn, landmarks)].astype(np.float64) ** 2
    squares -= squares[: len(landmarks)].mean(axis=0)
    products = -(squares - squares.mean(axis=1, keepdims=True)) / 2
    values, vectors = np.linalg.eigh(products[: len(landmarks)])
    values, vectors = values[:-3:-1], vectors[:, :-3:-1]
    scales = np.where(values > 1e-9 * values[0], values, np.inf) ** -0.5
    return products @ vectors * scales  # type: ignore[no-any-return]
