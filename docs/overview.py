"""Draw the README's picture from real answers: ``python docs/overview.py``."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

import coterie
from coterie.parts import PartDetector
from coterie.parts.creatures import creatures

BLUE, ORANGE, GREY = "#1f6fb5", "#e8710a", "#b8bec6"
FRAME = np.array([4, 3])


def select(axes, random):
    centres = random.uniform(0.12, 0.88, (14, 2)) * FRAME
    towns = centres.repeat(30, axis=0) + random.normal(0, 0.17, (420, 2))
    depots = towns[coterie.solve(coterie.Problem.cover(towns, size=7)).selected]
    nearest = depots[np.linalg.norm(towns[:, None] - depots, axis=2).argmin(axis=1)]
    axes.add_collection(LineCollection(np.stack([towns, nearest], 1), color=GREY, linewidth=0.4))
    axes.scatter(*towns.T, s=6, color=BLUE, zorder=2)
    axes.scatter(*depots.T, s=110, color=ORANGE, edgecolor="white", zorder=3)
    axes.set(title="Select: 7 depots for 420 towns", xlim=(0, 4), ylim=(0, 3))


def match(axes, random):
    shared = random.uniform(0.05, 0.95, (15, 2)) * FRAME
    source, target = (np.vstack([shared, random.random((25, 2)) * FRAME]) for _ in range(2))
    target = target @ [[0.6, 0.8], [-0.8, 0.6]] + random.normal(0, 0.005, target.shape)
    found = coterie.match_points(source, target, tolerance=0.02)
    for points, paired, size, filled in (
        (found.apply(source), found.pairs[:, 0], 14, True),
        (target, found.pairs[:, 1], 90, False),
    ):
        colours = np.where(np.isin(np.arange(40), paired), ORANGE if filled else BLUE, GREY)
        upright = points @ [[0.6, -0.8], [0.8, 0.6]]
        axes.scatter(*upright.T, s=size, edgecolor=colours, color=colours if filled else "none")
    axes.set(title=f"Match: {len(found.pairs)} shared points among 40", xlim=(0, 4), ylim=(0, 3))


def detect(axes, _):
    photo = creatures(5, seed=3).images[4]
    found = PartDetector().fit(creatures(30, seed=1)).detect(photo)
    axes.imshow(photo)
    for box, parts in zip(found.boxes, found.parts, strict=True):
        axes.add_patch(Rectangle(box[:2], *(box[2:] - box[:2]), fill=False, color="white", lw=2))
        middles = (parts[:, :2] + parts[:, 2:]) / 2
        axes.scatter(*middles.T, s=26, c=range(len(parts)), cmap="hsv", edgecolor="black", lw=0.5)
    axes.set(title="Detect: objects and their parts")


figure = Figure(figsize=(12, 3.35), layout="constrained")
for axes, draw in zip(figure.subplots(1, 3), (select, match, detect), strict=True):
    draw(axes, np.random.default_rng(0))
    axes.set(xticks=[], yticks=[], aspect="equal")
    axes.spines[:].set_color(GREY)
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
