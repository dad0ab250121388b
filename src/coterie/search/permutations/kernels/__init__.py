"""Numba code for permutations."""
