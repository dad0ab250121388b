"""Tabu search whose moves scan all items with vector instructions, for dense problems."""
