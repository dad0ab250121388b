"""Whitening patch descriptors by the statistics of background patches."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from coterie._base.arrays import Singles
from coterie.parts import boxes
from coterie.parts.learning.training import LabelledImage, Training, View

_SAMPLES = 8000
_DIRECTIONS = 300
_POWER = 0.3
"""A direction is scaled by variance ** -this. Full whitening, 0.5, overfits small sets."""


class Whitener(NamedTuple):
    """Centres patches, and evens out their strongest directions. A typical result has norm 1."""

    mean: Singles
    basis: Singles

    @classmethod
    def fit(cls, job: Training) -> "Whitener":
        patches = background(job, _SAMPLES)
        mean = patches.mean(axis=0)
        patches -= mean
        spread = patches.T @ patches / len(patches)
        mirrored = job.descriptor.mirrored
        spread, mean = spread + mirrored(mirrored(spread).T.copy()), mean + mirrored(mean[None])[0]
        variances, directions = scipy.linalg.eigh(spread / 2, driver="evd", check_finite=False)
        variances = np.maximum(variances, 1e-9)
        gains = (variances + variances.mean())[-_DIRECTIONS:] ** -_POWER
        gains /= np.sqrt(gains**2 @ variances[-_DIRECTIONS:])
        return cls(mean / 2, np.ascontiguousarray(directions[:, -_DIRECTIONS:] * gains))

    def __call__(self, patches: Singles) -> Singles:
        flat = (patches.reshape(-1, len(self.mean)) - self.mean) @ self.basis
        return flat.reshape(*patches.shape[:-1], self.basis.shape[1])

    def filters(self, weights: Singles) -> tuple[Singles, float]:
        """Filters for plain patches, and the constant that makes their summed response the same."""
        filters = weights @ self.basis.T
        return filters, -float((filters @ self.mean).sum())


def background(job: Training, count: int, *, outside: bool = False) -> Singles:
    """About `count` patches from all over the training photos, or from `outside` their boxes."""
    tasks = job.sample_scenes(60)

    def draw(task: tuple[LabelledImage, np.random.Generator]) -> list[Singles]:
        scene, random = task
        views = list(job.random_pyramid(scene, random, 1000))
        cells = sum(view.features.rows * view.features.columns for view in views)
        return [some(view, scene, random, count / len(tasks) / cells) for view in views]

    def some(
        view: View, scene: LabelledImage, random: np.random.Generator, share: float
    ) -> Singles:
        size = (view.features.columns, view.features.rows)
        cells = random.integers(size, size=(int(np.ceil(share * size[0] * size[1])), 2))
        if outside:
            taken = np.concatenate([scene.boxes, scene.ignore])
            cells = cells[~boxes.holding(taken, view.frame.to_photo(cells + 0.5))]
        return view.features.patches(cells)

    drawn = job.workers.map("Sampling backgrounds", draw, tasks)
    return np.concatenate([patches for scene in drawn for patches in scene])
