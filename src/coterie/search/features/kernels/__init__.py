"""Numba code for passes over all embeddings."""
