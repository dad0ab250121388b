"""A first valid selection, or the proof that there is none."""

import sys

import numpy as np

from coterie.problem import Problem
from coterie.problem.arrays import Floats, Indices
from coterie.problem.weights import Weights
from coterie.search.driver import Search
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.picks import fill
from coterie.search.methods import Settings


def first_selection(
    problem: Problem, catalogue: Catalogue, merits: Floats, settings: Settings
) -> Indices:
    """The items of most merit if they keep the rules, and otherwise the ordinary search's repair.

    Whether the rules can hold does not depend on the pairs, so that search runs without them.
    """
    selected = fill(catalogue, merits)
    if catalogue.is_valid(selected):
        return selected
    scaled = merits / (np.abs(merits).max() or 1.0)
    plain = Problem._assemble(Weights.from_matrix(scaled), problem._rules, problem.names)
    anything = Settings(
        "tabu", settings.time_limit, None, -sys.float_info.max, settings.seed, 1, selected, None
    )
    return Search(plain, anything).run().selected
