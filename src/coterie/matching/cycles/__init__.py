"""Matching many sets at once, so that the matches agree around every cycle of sets."""

from coterie.matching.cycles.costs import MultiCosts, PairCosts
from coterie.matching.cycles.labels import consistent_labels, search_labels

__all__ = ["MultiCosts", "PairCosts", "consistent_labels", "search_labels"]
