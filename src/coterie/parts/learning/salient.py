"""Sections 3.2 and 6.2 of the paper: the salient parts, and the tree that joins them."""

import math

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from coterie._base.arrays import Floats, Indices
from coterie.parts.learning.cliques import Parts, solver
from coterie.parts.learning.patches import Patches
from coterie.parts.learning.training import Training
from coterie.problem import Problem
from coterie.search.solver import solve_step

_ROOM = 0.8
"""The default least distance, against that of parts on a square grid that fills the box."""


def salient_parts(job: Training, patches: Patches, parts: Parts) -> Indices:
    """The members of the parts with the greatest sum of weights, no two of them close."""
    recipe, seed = job.recipe, int(job.random.integers(2**31))
    apart = _ROOM * math.sqrt(recipe.cells / recipe.parts)
    if recipe.part_distance is not None:
        apart = recipe.part_distance / job.unit
    # Whitened weights may be negative, and a weak part is better than none.
    weights = parts.weights - min(parts.weights.min() - 1e-6, 0)
    problem = Problem(
        weights,
        include=[weights.argmax()],
        conflict_matrix=mean_distances(patches.places[parts.members]) <= apart,
        max_size=recipe.parts,
    )
    if recipe.as_published:
        chosen = solver(job, recipe.parts)(problem, seed).selected
    else:
        chosen = solve_step(problem, iterations=20_000, seed=seed, threads=1).selected
    if len(chosen) < recipe.parts and recipe.part_distance is not None:
        job.warn(
            f'Only {len(chosen)} of {recipe.parts} parts of "{job.name}" fit '
            f"{recipe.part_distance:g} apart. A smaller part distance makes room for more."
        )
    return np.asarray(parts.members[chosen[np.argsort(-weights[chosen], kind="stable")]])


def mean_distances(places: Floats) -> Floats:
    """The paper's D, from each part's place in each object: (parts, objects, 2)."""
    total = sum(pdist(one_object) for one_object in places.transpose(1, 0, 2))
    return np.asarray(squareform(total / places.shape[1]))


def spanning_tree(places: Floats) -> Indices:
    """The edges of the minimum spanning tree of D."""
    # SciPy reads a distance of 0 as no edge. Adding a constant changes no tree's rank.
    tree = minimum_spanning_tree(np.triu(mean_distances(places) + 1, 1))
    return np.column_stack(tree.nonzero()).astype(np.int64)
