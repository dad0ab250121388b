"""A picture of a match: the two sets side by side, with partners in one colour."""

import io
import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch

from coterie import files
from coterie.images import Pixels
from coterie.matching import Matching
from coterie.problem.arrays import Floats, Indices

_LINES = 60
"""More lines than this would hide the points, so only a sample of the pairs gets one."""

_NAMED = 40
_PHOTO_SIDE = 1200


class Side(NamedTuple):
    title: str
    points: Floats
    names: Sequence[Hashable] = ()
    photo: Pixels | None = None


def draw_matches(
    path: str | os.PathLike[str], source: Side, target: Side, match: Matching, caption: str
) -> None:
    """Write the picture, in the format of the path's suffix. Space is seen from above."""
    if match.transform is not None and source.photo is None:
        moved = source.points @ match.transform[:-1, :-1].T + match.transform[:-1, -1]
        source = source._replace(title=f"{source.title}, moved onto the target", points=moved)
    figure = Figure(figsize=(11, 5.5), dpi=100, layout="constrained")
    figure.suptitle(caption, parse_math=False)
    left, right = figure.subplots(1, 2)
    pairs = match.pairs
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
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower())
    files.write_bytes(path, picture.getvalue())


def _draw_side(axes: Axes, side: Side, matched: Indices, colours: Floats) -> None:
    axes.set_title(side.title, fontsize=10, parse_math=False)
    points = side.points[:, :2] if len(side.points) else np.zeros((0, 2))
    size = float(np.clip(2500 / max(len(points), 1), 4, 40))
    if side.photo is None:
        alone = np.delete(points, matched, axis=0)
        axes.scatter(alone[:, 0], alone[:, 1], size / 2, "0.6", marker="x", linewidths=0.8)
        axes.set_aspect("equal", adjustable="datalim")
    else:
        (height, width), step = side.photo.shape[:2], max(side.photo.shape) // _PHOTO_SIDE + 1
        extent = -0.5, width - 0.5, height - 0.5, -0.5
        axes.imshow(side.photo[::step, ::step], extent=extent, alpha=0.55)
        axes.set_axis_off()
    axes.scatter(points[matched, 0], points[matched, 1], size, colours, linewidths=0)
    for name, (x, y) in zip(side.names, points, strict=False) if len(points) <= _NAMED else ():
        text = str(name)[:20]
        axes.annotate(text, (x, y), (4, 4), textcoords="offset points", size=8, parse_math=False)
