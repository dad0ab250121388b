"""Exact reductions: what can be decided without a search, and how to undo that afterwards."""
