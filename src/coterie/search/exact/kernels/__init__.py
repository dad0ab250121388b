"""The Numba code of branch and bound."""
