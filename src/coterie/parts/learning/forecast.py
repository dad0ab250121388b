"""A forecast of how long learning takes, from the size of the data and the machine's speed."""

import timeit

import numpy as np

from coterie.parts.dataset import Dataset
from coterie.parts.learning.fusion import is_crowd
from coterie.parts.learning.head.training import MEMBERS, steps_for
from coterie.parts.learning.recipe import Recipe
from coterie.parts.workers import one_blas_thread

# Seconds of one thread, on a machine that takes `_PROBE` for the product below.
_PROBE = 0.0006
_STEP, _PHOTO, _PHOTO_IN_NETWORK, _LOADING_NETWORK = 0.016, 0.1, 0.45, 6.0
_PLACING_STARS, _SEARCHING_STARS, _PAPER_STARS = 1.5, 16.0, 80.0
_EFFICIENCY = 0.7
"""What each thread after the first adds."""


def seconds_to_learn(
    dataset: Dataset, recipe: Recipe, threads: int, *, estimate: bool, on_cpu: bool
) -> tuple[float, float]:
    """If no stars need to search, and if all do that may. Only held-out photos will tell.

    Reading very large images, and compiling or downloading at first use, are left out.
    """
    counts = np.array([sum(map(len, dataset.boxes(name))) for name in dataset.class_names])
    pretrained, head, stars = recipe.descriptor == "dinov2", 0.0, 0.0
    shared = len(dataset) * (_PHOTO + _PHOTO_IN_NETWORK * (pretrained and on_cpu))
    if recipe.as_published:
        shared += _PAPER_STARS * len(counts) * (1 + estimate)
    else:
        head = 2 * MEMBERS * _STEP * steps_for(int(counts.sum()), len(dataset))
        shared += _PLACING_STARS * len(counts)
        stars = _SEARCHING_STARS * sum(not is_crowd(count, len(dataset)) for count in counts)
    seconds = head / _speed_up(min(threads, MEMBERS)) + shared / _speed_up(threads)
    seconds, slowness = seconds + _LOADING_NETWORK * pretrained, _probe() / _PROBE
    return seconds * slowness, (seconds + stars / _speed_up(threads)) * slowness


def _speed_up(threads: int) -> float:
    return 1 + _EFFICIENCY * float((threads - 1) ** 0.7)


@one_blas_thread()
def _probe() -> float:
    left, right = np.ones((1152, 432), np.float32), np.ones((432, 48), np.float32)
    return min(timeit.repeat(lambda: left @ right, number=1, repeat=20))
