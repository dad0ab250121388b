"""Figures beside the suite: a million items, small calls, and real tables."""
