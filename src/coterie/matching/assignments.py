"""Problems whose items each assign something on the left to something on the right."""

from dataclasses import replace

import numpy as np

from coterie._base.arrays import Indices, Rows
from coterie.problem import Problem, assembled
from coterie.problem.rules import Rules, Sets
from coterie.problem.weights import PairObjective


def assignment_problem(
    weights: PairObjective, pairs: Indices, *, one_to_one: bool = True
) -> Problem:
    """Choose among (k, 2) `pairs` with each left used once; if `one_to_one`, each right too."""
    count = len(pairs)
    ends = np.append(2 * pairs[:, 0], 2 * pairs[:, 1] + 1) if one_to_one else pairs[:, 0]
    used, owners = np.unique(ends, return_inverse=True)
    members = Rows.from_entries(len(used), owners, np.arange(len(ends)) % max(count, 1))
    sets = Sets(members, np.zeros(len(used), bool), ("a point's matches",) * len(used))
    return assembled(weights, replace(Rules.none(count), sets=sets), range(count))
