"""Matching many sets at once, so that the matches agree around every cycle of sets.

The state is a label per point, so it is always consistent. The one move cuts the labels between two
groups of sets, and rejoins the halves by solving a matching of two sets. A round adds the sets one
at a time in random order, and then matches each again to all the others until none gains.
"""

from coterie.matching.cycles.costs import MultiCosts, PairCosts
from coterie.matching.cycles.labels import consistent_labels, search_labels

__all__ = ["MultiCosts", "PairCosts", "consistent_labels", "search_labels"]
