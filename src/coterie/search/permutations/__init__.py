"""Quadratic assignment: problems whose answers are whole permutations.

As a `Problem` they would need n^4 weights, so they have a search of their own. A tabu search
exchanges the places of two items. Four streams each keep a population, in which a child takes each
item's place from one of two parents, gets a short tabu search, and replaces the member that it
resembles, or else the worst.
"""

from coterie.search.permutations.assignment import QuadraticAssignment
from coterie.search.permutations.solver import search_permutations

__all__ = ["QuadraticAssignment", "search_permutations"]
