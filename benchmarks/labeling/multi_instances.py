"""Generated multi-graph ``.dd`` files: noisy views of some landmarks, among outliers."""

import itertools
from typing import NamedTuple

import numpy as np


class Recipe(NamedTuple):
    graphs: int
    points: int
    outliers: int
    noise: float
    candidates: int | None = None
    """Assignments listed per point, by descriptor; by default all."""

    def __str__(self) -> str:
        listed = f", {self.candidates} candidates" if self.candidates else ""
        return f"{self.graphs} graphs of {self.points}, {self.outliers} outliers each{listed}"


RECIPES = (
    Recipe(4, 10, 3, 0.05),
    Recipe(8, 10, 3, 0.05),
    Recipe(16, 10, 3, 0.05),
    Recipe(6, 16, 5, 0.04),
    Recipe(8, 40, 8, 0.03, candidates=5),
)


def generate(recipe: Recipe, seed: int) -> bytes:
    random = np.random.default_rng(seed)
    # Two coordinates, and a weak descriptor of two more. Each view misses a few landmarks.
    landmarks = random.random((recipe.points, 4))
    views = []
    for _ in range(recipe.graphs):
        view = landmarks + random.normal(size=landmarks.shape) * ([recipe.noise] * 2 + [0.1] * 2)
        view[random.permutation(recipe.points)[: recipe.outliers]] = random.random(
            (recipe.outliers, 4)
        )
        views.append(random.permutation(view))
    lines = []
    for g, h in itertools.combinations(range(recipe.graphs), 2):
        lines += [f"gm {g} {h}", *_section(views[g], views[h], recipe)]
    return "\n".join([*lines, ""]).encode()


def _section(one: np.ndarray, other: np.ndarray, recipe: Recipe) -> list[str]:
    unlike = np.linalg.norm(one[:, None, 2:] - other[:, 2:], axis=2)
    ranks = unlike.argsort(axis=1).argsort(axis=1)
    left, right = np.nonzero(ranks < (recipe.candidates or recipe.points))
    first, second = np.nonzero((left[:, None] < left) & (right[:, None] != right))
    lengths = [
        np.linalg.norm(view[ends[first], :2] - view[ends[second], :2], axis=1)
        for view, ends in ((one, left), (other, right))
    ]
    edges = np.minimum(((lengths[0] - lengths[1]) / (3 * recipe.noise)) ** 2, 2) - 1
    costs = 2 * unlike[left, right] - 0.5
    return [
        f"p {len(one)} {len(other)} {len(left)} {len(first)}",
        *(f"a {k} {left[k]} {right[k]} {cost:.5f}" for k, cost in enumerate(costs)),
        *map("e {} {} {:.5f}".format, first.tolist(), second.tolist(), edges.tolist()),
    ]
