"""The problems that a graph in any format can pose."""

from typing import Literal

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.messages import located
from coterie.problem import Problem, assembled
from coterie.problem.graph import Graph
from coterie.problem.rules import Rules

Goal = Literal["clique", "cut", "independent", "spread", "cover"]


def posed(graph: Graph, goal: Goal | None, place: str, scores: Floats | None = None) -> Problem:
    """With no `goal`, the best-connected set. A cut takes no `scores`."""
    with located(place), np.errstate(over="ignore"):  # What overflows is refused as infinite.
        if goal == "cut":
            return assembled(graph.cut(), Rules.none(len(graph.names)), graph.names)
        if goal == "independent":
            return assembled(*graph.independent_set(scores), graph.names)
        return assembled(*graph.weights_and_rules(scores, clique=goal == "clique"), graph.names)
