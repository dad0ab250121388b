"""The best answers that differ from one another."""

from coterie.search.analysis.distinct.solver import solve_distinct

__all__ = ["solve_distinct"]
