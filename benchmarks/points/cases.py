"""Point sets whose true pairs are known: planted at random, or from the public data."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import special_ortho_group


class Case(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    truth: np.ndarray
    """The partner of each source point, or -1."""

    def tally(self, pairs: np.ndarray) -> tuple[int, int, int]:
        """The numbers of right pairs, wrong pairs and true pairs."""
        right = int((self.truth[pairs[:, 0]] == pairs[:, 1]).sum())
        return right, len(pairs) - right, int((self.truth >= 0).sum())


def shuffled(source, target, source_ids, target_ids, random) -> Case:
    """The points with these ids, in random order. Equal ids are partners."""
    source_ids, target_ids = random.permutation(source_ids), random.permutation(target_ids)
    slots = np.full(max(len(source), len(target)), -1)
    slots[target_ids] = np.arange(len(target_ids))
    return Case(source[source_ids], target[target_ids], slots[source_ids])


def planted(seed, shared, outliers, dimension, noise, *, scale=1.0, bend=0.0, draw=None) -> Case:
    """Points in the unit square or cube, or from `draw`; the target is turned and shifted."""
    random = np.random.default_rng(seed)
    draw = draw or (lambda random, shape: random.random(shape))
    target = draw(random, (shared + 2 * outliers, dimension))
    source = target[: shared + outliers]
    target = target + bend * np.sin(4 * np.roll(target, 1, axis=1) + 6 * random.random(dimension))
    rotation = special_ortho_group.rvs(dimension, random_state=random)
    target = scale * target @ rotation.T + random.normal(size=dimension)
    target += random.normal(0, noise, target.shape)
    ids = np.r_[:shared, len(target) - outliers : len(target)]
    return shuffled(source, target, np.arange(len(source)), ids, random)


def house_frames(data: Path) -> list[np.ndarray]:
    return [np.loadtxt(data / f"points/house/house{k}.txt") for k in range(1, 112)]


def house(frames, first: int, gap: int, removed: int) -> Case:
    """Two frames, each without `removed` landmarks that the other keeps."""
    random = np.random.default_rng([first, gap, removed])
    ids = random.permutation(30)
    kept = ids[removed:], ids[: 30 - removed]
    return shuffled(frames[first], frames[first + gap], *kept, random)


def pose_error(found: np.ndarray, true: np.ndarray) -> tuple[float, float, float]:
    """The angle in degrees, the distance and the relative scale between two 3-D transforms."""
    relative = found[:3, :3] @ np.linalg.inv(true[:3, :3])
    scale = np.cbrt(np.linalg.det(relative))
    angle = np.degrees(np.arccos(np.clip((np.trace(relative) / scale - 1) / 2, -1, 1)))
    return angle, float(np.linalg.norm(found[:3, 3] - true[:3, 3])), abs(scale - 1)
