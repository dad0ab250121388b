"""How often unrelated sets, and planted matches, are called significant."""

import numpy as np

import coterie
from benchmarks.points.cases import planted
from benchmarks.solver.markdown import table


def _clusters(random):
    return random.random((4, 2))[random.integers(4, size=40)] + random.normal(0, 0.04, (40, 2))


def _sphere(random):
    directions = random.normal(size=(40, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) / 2


def _hills(random):
    ground, waves = random.random((60, 2)), random.normal(0, 4, (2, 4))
    return np.c_[ground, 0.05 * np.sin(ground @ waves + 6 * random.random(4)).sum(axis=1)]


_UNRELATED = [
    ("40 in a square", "rigid", 200, lambda random: random.random((40, 2))),
    ("40 in a cube", "rigid", 200, lambda random: random.random((40, 3))),
    ("40 in four clusters", "rigid", 50, _clusters),
    ("40 on a sphere", "rigid", 50, _sphere),
    ("40 in a plane in space", "rigid", 50, lambda random: random.random((40, 3)) * [1, 1, 0]),
    ("60 on hills", "rigid", 30, _hills),
    (
        "40 whole numbers to 30, in the plane",
        "rigid",
        50,
        lambda random: random.integers(30, size=(40, 2)),
    ),
    ("5 in a square", "rigid", 200, lambda random: random.random((5, 2))),
    ("40 in a square", "translation", 200, lambda random: random.random((40, 2))),
    ("20 in a square", "similarity", 50, lambda random: random.random((20, 2))),
    ("15 in a square", "deformable", 30, lambda random: random.random((15, 2))),
]


def calibration():
    rows, random = [], np.random.default_rng(0)
    for name, motion, count, draw in _UNRELATED:
        sets = [(draw(random), draw(random)) for _ in range(count)]
        rows.append(_row(f"Unrelated: {name}", motion, sets))
    for count, dimension in [(40, 2), (40, 3), (10, 3)]:
        sets = [planted(seed, count, 0, dimension, 0.003)[:2] for seed in range(50)]
        sets = [(source[:, ::-1], target) for source, target in sets]
        rows.append(_row(f"{count} and their mirror image, {dimension}-D", "rigid", sets))
    for shared, dimension in [(6, 2), (8, 2), (10, 2), (6, 3), (10, 3)]:
        sets = [planted(seed, shared, 40 - shared, dimension, 0.004)[:2] for seed in range(50)]
        rows.append(_row(f"{shared} of 40 shared, {dimension}-D", "rigid", sets))
    header = ["Points", "Motion", "Trials", "Significant (p ≤ 0.01)", "p ≤ 0.05", "p ≤ 0.5"]
    return table("The verdict, at tolerance 0.012", header, rows)


def _row(name, motion, sets):
    found = np.array(
        [coterie.match_points(*s, tolerance=0.012, motion=motion).p_value for s in sets]
    )
    return [name, motion, len(sets), *(f"{np.mean(found <= p):.1%}" for p in (0.01, 0.05, 0.5))]
