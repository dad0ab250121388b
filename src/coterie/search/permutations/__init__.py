"""Quadratic assignment: problems whose answers are whole permutations."""

from coterie.search.permutations.assignment import QuadraticAssignment
from coterie.search.permutations.solver import search_permutations

__all__ = ["QuadraticAssignment", "search_permutations"]
