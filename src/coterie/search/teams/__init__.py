"""Splitting all items into teams."""

from coterie.search.teams.solver import Partition, partition, search_teams

__all__ = ["Partition", "partition", "search_teams"]
