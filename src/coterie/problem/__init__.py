"""What is asked: weights, rules, and the checker that every answer must pass."""

from coterie.problem.limits import Budget, Quota
from coterie.problem.problem import Problem, assembled

__all__ = ["Budget", "Problem", "Quota", "assembled"]
