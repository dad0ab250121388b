"""Splitting all items into teams: what a split is worth, its rules, and their checker."""

from coterie.problem.teams.balance import Balance
from coterie.problem.teams.problem import TeamProblem, Within
from coterie.problem.teams.rules import TeamRules

__all__ = ["Balance", "TeamProblem", "TeamRules", "Within"]
