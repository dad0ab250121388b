"""How often a second, equally good match is reported: where there is one, and where not."""

import time

import numpy as np
from scipy.stats import special_ortho_group

import coterie
from benchmarks.points.cases import planted
from benchmarks.solver.markdown import duration, table

_NOISE, _TOLERANCE = 0.001, 0.005


def _grid(*shape):
    return np.indices(shape).reshape(len(shape), -1).T / max(shape)


def _ring(count):
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles)]) / 2


def _itself(points):
    return lambda random: (points, points)


def _turned(count):
    def draw(random):
        half = random.random((count // 2, 2)) - 0.5
        return [np.vstack([half, -half, random.random((count // 4, 2)) - 0.5]) for _ in range(2)]

    return draw


def _reflected(random):
    half = random.random((10, 2))
    return [np.vstack([half, half * [-1, 1]])] * 2


def _copies(count, clutter, dimension=2):
    def draw(random):
        motif = random.random((count, dimension)) / 3
        copies = [motif + 2 / 3 * random.random(dimension) for _ in range(2)]
        return motif, np.vstack([*copies, random.random((clutter, dimension))])

    return draw


def _gaps(random):
    return [random.permutation(_grid(10, 10))[:90] for _ in range(2)]


def _random(shared, outliers):
    return lambda random: planted(random.integers(2**32), shared, outliers, 2, 0)[:2]


_AMBIGUOUS = [
    ("The corners of a square", {}, _itself(_ring(4))),
    ("A ring of 12", {}, _itself(_ring(12))),
    ("The corners of a cube", {}, _itself(_grid(2, 2, 2))),
    ("A grid of 22 by 14", {}, _itself(_grid(22, 14))),
    ("A grid of 10 by 10, each side lacking 10", {}, _gaps),
    ("A grid of 4 by 4 in one of 12 by 12", {}, lambda _: (_grid(4, 4) / 3, _grid(12, 12))),
    ("200 with a half turn, and 50 outliers a side", {}, _turned(200)),
    ("20 with an axis, and `mirror`", {"mirror": True}, _reflected),
    ("15 that the target has twice, among 100", {}, _copies(15, 100)),
    ("15 that the source has twice, among 100", {}, lambda random: _copies(15, 100)(random)[::-1]),
    ("The same in space", {}, lambda random: _copies(15, 100, 3)(random)[::-1]),
    ("A ring of 12, similarity", {"motion": "similarity"}, _itself(_ring(12))),
    ("40 with a half turn, deformable", {"motion": "deformable"}, _turned(40)),
]
_UNIQUE = [
    ("A square and a key point", {}, _itself(np.vstack([_ring(4), [0.2, 0.1]]))),
    ("A grid of 10 by 10 without one corner", {}, _itself(_grid(10, 10)[1:])),
    ("20 with an axis, without `mirror`", {}, _reflected),
    ("10 at random, and 30 outliers a side", {}, _random(10, 30)),
    ("350 at random, and 150 outliers a side", {}, _random(350, 150)),
    ("Unrelated sets of 40", {}, _random(0, 40)),
    ("25 at random, and 10 outliers a side, deformable", {"motion": "deformable"}, _random(25, 10)),
]


def alternatives(trials=20):
    rows = [_row(*case, "yes", trials) for case in _AMBIGUOUS]
    rows += [_row(*case, "no", trials) for case in _UNIQUE]
    header = ["Points", "Ambiguous", "Trials", "Alternative reported", "Median time"]
    return table("A second match", header, rows)


def _row(name, options, draw, truth, trials):
    runs = []
    for seed in range(trials):
        random = np.random.default_rng(seed)
        sets = [random.permutation(s + random.normal(0, _NOISE, s.shape)) for s in draw(random)]
        rotation = special_ortho_group.rvs(sets[0].shape[1], random_state=random)
        started = time.process_time()
        match = coterie.match_points(sets[0], sets[1] @ rotation, tolerance=_TOLERANCE, **options)
        runs.append((match.alternative is not None, time.process_time() - started))
    reported, seconds = np.transpose(runs)
    return [name, truth, trials, f"{reported.mean():.0%}", duration(np.median(seconds))]
