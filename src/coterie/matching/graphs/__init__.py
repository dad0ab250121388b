"""Matching the nodes of two attributed graphs, of any sizes."""

from coterie.matching.graphs.match import match_graphs

__all__ = ["match_graphs"]
