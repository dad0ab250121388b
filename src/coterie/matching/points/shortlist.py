"""Choosing mutually consistent pairs near a guess, by solving Li's labeling energy."""

import numpy as np
from scipy.spatial.distance import cdist

from coterie._base.arrays import Indices
from coterie.matching.assignments import assignment_problem
from coterie.matching.points.anchors import FREEDOM, Guess
from coterie.matching.points.kernels.layout import SLACK
from coterie.matching.points.sets import PointSets, squares
from coterie.problem.weights import PairObjective
from coterie.search.solver import solve_step

_LONGEST = 160
_REACH = 1.5
"""The shortlist reaches this many times further than the vote did."""

_WORST = 3.0
"""The cap on a pair's cost, in NULL costs."""

_MOVES_AN_ITEM = 6


def consistent_pairs(sets: PointSets, guess: Guess, seed: int) -> Indices:
    """The best-connected pairs, the anchor among them, of those that roughly fit a guess.

    Two pairs earn 1 - (e / s)^2 together, where e is how much they disagree on their distance and
    s is the slack. So leaving a point out costs as much as a disagreement of s.
    """
    stretch = FREEDOM[sets.motion].stretch
    point, partner = guess.anchor
    offsets = (sets.source - sets.source[point]) @ guess.matrix.T
    places, reach = offsets + sets.target[partner], np.zeros(len(offsets))
    reach[guess.voters] = _REACH * (SLACK + stretch * np.sqrt(squares(offsets[guess.voters])))
    pairs, misses = sets.near(places, reach)
    rivals = (pairs[:, 0] == point) | (pairs[:, 1] == partner) | (reach[pairs[:, 0]] == 0)
    pairs, misses = pairs[~rivals], misses[~rivals]
    closest = np.argsort(squares(misses) / reach[pairs[:, 0]] ** 2)[:_LONGEST]
    pairs = np.vstack([guess.anchor, pairs[closest]])

    moved, target = places[pairs[:, 0]], sets.target[pairs[:, 1]]
    lengths = cdist(moved, moved)
    errors = (lengths - cdist(target, target)) / (SLACK + stretch * lengths)
    weights = (1 - np.minimum(errors**2, _WORST)) / 2
    np.fill_diagonal(weights, 0.5 + sets.candidates.rank(pairs))
    problem = assignment_problem(PairObjective.from_matrix(weights), pairs).with_rules(include=[0])
    result = solve_step(problem, iterations=_MOVES_AN_ITEM * len(pairs), seed=seed, threads=1)
    return pairs[result.selected]
