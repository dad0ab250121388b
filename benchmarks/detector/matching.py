"""How well the paper's preset matches patches, by gamma and by the length of the shortlist.

This uses training images only.
"""

from pathlib import Path

import numpy as np

from benchmarks.detector.jobs import split
from benchmarks.solver.markdown import table
from coterie import ParticleFilter, solve
from coterie.parts.learning.cliques import PatchGraph
from coterie.parts.learning.patches import dense_patches
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import PRESETS
from coterie.parts.workers import Workers
from coterie.search.particles.engine import paper_gamma

_ANCHORS = 10
_EVERY_NEAR_PATCH = 170
"""More than lie within the radius in any object."""


def matching(data: Path) -> str:
    recipe = PRESETS["paper"]
    (job,) = prepare(split(data, "giraffes", "train"), recipe, Workers.of(None), 0)
    patches = dense_patches(job, job.examples, np.zeros(len(job.examples), np.int64), None)
    graph = PatchGraph(patches, stretched=False)
    anchors = np.random.default_rng(0).choice(patches.starts[1], _ANCHORS, replace=False)

    def value(length: int, gamma: float | None = None) -> float:
        total = 0.0
        for anchor, items in zip(anchors, graph.shortlists(anchors, length), strict=True):
            problem = graph.problem(anchor, items)
            if gamma:
                method = ParticleFilter(gamma=gamma * paper_gamma(problem))
                total += solve(problem, method=method).value
            else:
                total += solve(problem, iterations=20_000).value
        return total

    short, best = recipe.shortlist, value(_EVERY_NEAR_PATCH)
    rows = [("Tabu search", "every near patch", best)]
    rows += [("Tabu search", length, value(length)) for length in (40, short, 1)]
    rows += [
        (f"Particle filter, the paper's gamma x {gamma:g}", short, value(short, gamma))
        for gamma in (1, 0.1, 0.01, 0.001)
    ]
    return table(
        "Matching weight of a part",
        ["Method", "Shortlist per object", "Share of the first row"],
        [(method, length, f"{total / best:.1%}") for method, length, total in rows],
    )
