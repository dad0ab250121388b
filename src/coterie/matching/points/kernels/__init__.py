"""The Numba code of point matching."""
