"""Figures beside the suite: threads, time limits, large graphs, small calls and start-up."""
