"""What is asked: weights, rules, and the checker that every answer must pass."""

from coterie.problem.problem import Problem, assembled

__all__ = ["Problem", "assembled"]
