"""The Numba code of the tabu search."""
