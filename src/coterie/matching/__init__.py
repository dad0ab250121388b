"""Matching points, graphs and structures when some have no partner."""
