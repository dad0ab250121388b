"""Compiling every engine ahead of time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from coterie.search import bounds, layout
from coterie.search.annealing import stream
from coterie.search.cover import stream as cover
from coterie.search.exact import tree
from coterie.search.features import rounds
from coterie.search.greedy import construction
from coterie.search.particles import engine as particles
from coterie.search.permutations import population
from coterie.search.reduction import components, reducer
from coterie.search.tabu import engine as tabu
from coterie.search.teams import engine as teams

LOADERS: dict[str, list[Callable[[], object]]] = {
    "first answers": [layout.load_kernel, construction.load_kernel],
    "reductions and bounds": [reducer.load_kernels, components.load_kernel, bounds.load_kernel],
    "tabu search": [partial(tabu.load_kernel, rows) for rows in (False, True)],
    "annealing": [stream.load_kernels],
    "branch and bound": [partial(tree.load_kernels, rows) for rows in (False, True)],
    "embeddings": [partial(rounds.load_kernels, np.dtype(kind)) for kind in ("f4", "f8")],
    "covers": [cover.load_kernel],
    "particle filter": [partial(particles.load_kernel, rows) for rows in (False, True)],
    "permutations": [population.load_kernel],
    "teams": [teams.load_kernels],
}
