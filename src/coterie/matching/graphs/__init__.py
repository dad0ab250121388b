"""Matching the nodes of two attributed graphs, of any sizes.

Colour refinement first looks for an isomorphism. Otherwise soft matchings give up to 40 hypotheses,
until three reach the same gain. Each is rounded, every node's best few partners form a `Problem`,
and `solve` drops the outliers and mends the rest. Last, tolerances and costs are fitted to the best
matching, and it is improved under them. With candidates, those alone form the `Problem`.
"""

from coterie.matching.graphs.match import match_graphs

__all__ = ["match_graphs"]
