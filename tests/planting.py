"""Point sets with a planted match, for the tests of matching."""

from typing import NamedTuple

import numpy as np
from scipy.stats import special_ortho_group


class Planted(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    truth: np.ndarray
    transform: np.ndarray

    def right(self, match):
        return int((self.truth[match.pairs[:, 0]] == match.pairs[:, 1]).sum())

    def wrong(self, match):
        return len(match.pairs) - self.right(match)

    @property
    def pairs(self):
        shared = np.flatnonzero(self.truth >= 0)
        return np.column_stack([shared, self.truth[shared]])


def plant(seed, shared, outliers, dimension=2, noise=0.0, *, motion="rigid", mirror=False):
    """The first `shared` source points have partners, somewhere in the shuffled target."""
    random = np.random.default_rng(seed)
    source = random.random((shared + outliers, dimension))
    target = np.vstack([source[:shared], random.random((outliers, dimension))])
    if motion == "deformable":
        target += 0.04 * np.sin(4 * np.roll(target, 1, axis=1))
    transform = np.eye(dimension + 1)
    transform[:-1, -1] = random.normal(size=dimension)
    if motion != "translation":
        transform[:-1, :-1] = special_ortho_group.rvs(dimension, random_state=random)
    transform[:-1, :-1] *= 1.7 if motion in ("similarity", "deformable") else 1
    transform[:-1, 1] *= -1 if mirror else 1
    target = apply(transform, target) + random.normal(0, noise, target.shape)
    order = random.permutation(len(target))
    truth = np.where(np.arange(len(source)) < shared, np.argsort(order), -1)
    return Planted(source, target[order], truth, transform)


def apply(transform, points):
    return points @ transform[:-1, :-1].T + transform[:-1, -1]
