"""Graph matchers on point sets: two pairs earn more the better they agree on their distance."""

import time

import numpy as np
import pygmtools
import pylibmgm
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

import coterie


def coterie_pairs(case, tolerance, motion):
    started = time.process_time()
    match = coterie.match_points(case.source, case.target, tolerance=tolerance, motion=motion)
    return match.pairs, time.process_time() - started


def _affinity(case, width):
    """Over the items (source point, target point), in row-major order."""
    ours, theirs = cdist(case.source, case.source), cdist(case.target, case.target)
    np.fill_diagonal(ours, 1e9)
    np.fill_diagonal(theirs, -1e9)
    errors = (ours[:, None, :, None] - theirs[None, :, None, :]) / width
    return np.maximum(1 - errors**2, 0).reshape(len(ours) * len(theirs), -1)


def fusion_moves(case, tolerance, width, null):
    """Only the solve is timed. `null` is the cost of a match, per source point."""
    sizes, affinity = (len(case.source), len(case.target)), _affinity(case, width * tolerance)
    first, second = np.nonzero(np.triu(affinity))
    graphs = [pylibmgm.Graph(side, size) for side, size in enumerate(sizes)]
    model = pylibmgm.GmModel(*graphs, len(affinity), len(first))
    for left, right in np.ndindex(sizes):
        model.add_assignment(left, right, null * sizes[0])
    for edge in zip(
        first.tolist(), second.tolist(), (-affinity[first, second]).tolist(), strict=True
    ):
        model.add_edge(*edge)
    solver = pylibmgm.QAPSolver(model)
    solver.stopping_criteria.max_batches = 5
    started = time.process_time()
    labels = np.array(solver.run().labeling())
    matched = np.flatnonzero(labels >= 0)
    return np.column_stack([matched, labels[matched]]), time.process_time() - started


def random_walks(case, tolerance, width):
    """Building the affinity matrix is not timed."""
    # pygmtools numbers its items in column-major order.
    affinity = _affinity(case._replace(source=case.target, target=case.source), width * tolerance)
    started = time.process_time()
    soft = pygmtools.rrwm(affinity, len(case.source), len(case.target), backend="numpy")
    return np.argwhere(pygmtools.hungarian(soft, backend="numpy")), time.process_time() - started


def scipy_faq(case, tolerance, power, starts=10):
    started = time.process_time()
    ours, theirs = (cdist(points, points) ** power for points in (case.source, case.target))
    options = {"maximize": True, "P0": "randomized", "rng": np.random.default_rng(0)}
    runs = [quadratic_assignment(ours, theirs, options=options) for _ in range(starts)]
    partners = max(runs, key=lambda run: run.fun).col_ind
    return np.column_stack([np.arange(len(ours)), partners]), time.process_time() - started


PEERS = {
    "pylibmgm": (
        fusion_moves,
        [{"width": width, "null": null} for width in (1, 2.5) for null in (0, 0.08, 0.2)],
    ),
    "pygmtools RRWM": (random_walks, [{"width": width} for width in (0.5, 1, 2.5, 5)]),
    "SciPy FAQ": (scipy_faq, [{"power": power} for power in (0.5, 1, 2)]),
}
"""Each peer, and the settings among which the truth picks its best."""
