"""A picture of a match: one set moved onto the other, or else the two side by side."""

import io
import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch
from matplotlib.ticker import MaxNLocator

from coterie._base import files
from coterie._base.arrays import Floats, Indices
from coterie._base.images import Pixels
from coterie.matching import Matching

_LINES = 60
"""More lines than this would hide the points, so only a sample of the pairs gets one."""

_NAMED, _TITLE = 40, 28
_PHOTO_SIDE = 1200
_SCAN_POINTS = 10_000


class Side(NamedTuple):
    title: str
    points: Floats
    names: Sequence[Hashable] = ()
    photo: Pixels | None = None


def draw_matches(
    path: str | os.PathLike[str], source: Side, target: Side, match: Matching, caption: str
) -> None:
    """Write the picture, in the format of the path's suffix. Space is seen from above."""
    if match.overlap is not None:
        figure = Figure(figsize=(13, 5), dpi=100, layout="constrained")
        _scans(figure, source._replace(points=match.apply(source.points)), target)
    elif match.transform is not None and source.photo is None:
        figure = Figure(figsize=(8, 7), dpi=100, layout="constrained")
        _overlay(figure, source._replace(points=match.apply(source.points)), target, match.pairs)
    else:
        figure = Figure(figsize=(11, 5.5), dpi=100, layout="constrained")
        _side_by_side(figure, source, target, match.pairs)
    figure.suptitle(caption, parse_math=False)
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower())
    files.write_bytes(path, picture.getvalue())


def _scans(figure: Figure, source: Side, target: Side) -> None:
    """Both scans along each axis, their points mixed so that neither hides the other."""
    clouds = [side.points[np.isfinite(side.points).all(axis=1)] for side in (source, target)]
    clouds = [cloud[:: len(cloud) // _SCAN_POINTS + 1] for cloud in clouds]
    order = np.random.default_rng(0).permutation(sum(map(len, clouds)))
    points, colours = np.vstack(clouds)[order], np.where(order < len(clouds[0]), "C0", "C1")
    for axes, (across, up) in zip(figure.subplots(1, 3), [(0, 1), (0, 2), (1, 2)], strict=True):
        axes.scatter(points[:, across], points[:, up], 1, colours, linewidths=0, rasterized=True)
        axes.set(xlabel="xyz"[across], ylabel="xyz"[up])
        _to_scale(axes)
    key = f"Blue: {source.title}, moved. Orange: {target.title}"
    figure.supxlabel(key, fontsize=10, parse_math=False)


def _overlay(figure: Figure, source: Side, target: Side, pairs: Indices) -> None:
    axes, size = figure.subplots(), _marker_area(max(len(source.points), len(target.points)))
    ring = {"s": 3 * size, "facecolors": "none", "linewidths": 0.9}
    for side, matched, title in ((source, pairs[:, 0], ", moved"), (target, pairs[:, 1], "")):
        groups = side.points[matched], np.delete(side.points, matched, axis=0)
        for points, colour, kind in zip(groups, ("C0", "C1"), ("matched", "alone"), strict=True):
            style: dict[str, Any] = (
                {"s": size / 2, "color": colour, "linewidths": 0}
                if side is source
                else {**ring, "edgecolors": colour}
            )
            style["alpha"] = 0.35 if len(points) > 5 * len(pairs) + _NAMED else 1.0
            label = f" {_short(side.title)}{title}: {len(points):,} {kind}"
            axes.scatter(
                points[:, 0],
                points[:, 1],
                label=label,
                zorder=3 if kind == "matched" else 2,
                **style,
            )
    _write_names(axes, source, 6)
    _write_names(axes, target, -12)
    _to_scale(axes)
    if len(pairs) > 2:
        # One set may reach far beyond the ground that the two share.
        shared, everything = (
            target.points[pairs[:, 1], :2],
            np.vstack([source.points, target.points]),
        )
        width = 1.4 * np.ptp(shared, axis=0).max()
        if 0 < 1.5 * width < np.ptp(everything[:, :2], axis=0).max():
            x, y = (shared.min(axis=0) + shared.max(axis=0) - width) / 2
            axes.set(adjustable="box", xlim=(x, x + width), ylim=(y, y + width))
    for text in figure.legend(loc="outside lower center", ncols=2, frameon=False).get_texts():
        text.set_parse_math(False)


def _side_by_side(figure: Figure, source: Side, target: Side, pairs: Indices) -> None:
    key = "Partners share a colour" + "; a grey cross has none" * (source.photo is None)
    figure.supxlabel(key, fontsize=10)
    left, right = figure.subplots(1, 2)
    pairs = pairs[np.argsort(target.points[pairs[:, 1], 1])] if len(pairs) else pairs
    colours = colormaps["turbo"](np.linspace(0.05, 0.95, len(pairs)))
    _draw_side(left, source, pairs[:, 0], colours)
    _draw_side(right, target, pairs[:, 1], colours)
    right.yaxis.tick_right()
    for k in range(0, len(pairs), len(pairs) // _LINES + 1):
        ends = tuple(source.points[pairs[k, 0], :2]), tuple(target.points[pairs[k, 1], :2])
        line = ConnectionPatch(*ends, left.transData, right.transData, color=colours[k], lw=0.7)
        line.set_in_layout(False)
        figure.add_artist(line)


def _draw_side(axes: Axes, side: Side, matched: Indices, colours: Floats) -> None:
    axes.set_title(side.title, fontsize=10, parse_math=False)
    points = side.points[:, :2] if len(side.points) else np.zeros((0, 2))
    size = _marker_area(len(points))
    if side.photo is None:
        alone = np.delete(points, matched, axis=0)
        axes.scatter(alone[:, 0], alone[:, 1], size / 2, "0.6", marker="x", linewidths=0.8)
        _to_scale(axes)
    else:
        (height, width), step = side.photo.shape[:2], max(side.photo.shape) // _PHOTO_SIDE + 1
        extent = -0.5, width - 0.5, height - 0.5, -0.5
        axes.imshow(side.photo[::step, ::step], extent=extent, alpha=0.55)
        axes.set_axis_off()
    axes.scatter(points[matched, 0], points[matched, 1], size, colours, linewidths=0)
    _write_names(axes, side, 4)


def _short(title: str) -> str:
    return title if len(title) <= _TITLE else "..." + title[3 - _TITLE :]


def _marker_area(count: int) -> float:
    return float(np.clip(2500 / max(count, 1), 4, 40))


def _to_scale(axes: Axes) -> None:
    axes.set_aspect("equal", adjustable="datalim")
    # Map coordinates make long labels.
    axes.xaxis.set_major_locator(MaxNLocator(5))


def _write_names(axes: Axes, side: Side, above: float) -> None:
    for name, point in zip(
        side.names, side.points if len(side.points) <= _NAMED else (), strict=False
    ):
        text, place = str(name)[:20], (point[0], point[1])
        axes.annotate(text, place, (5, above), textcoords="offset points", size=8, parse_math=False)
