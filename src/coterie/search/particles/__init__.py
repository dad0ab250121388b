"""The particle filter of Wang et al.

Weights are kept as logarithms, so that they cannot overflow. As in the paper, particles weigh p and
not p / q, so this is a search heuristic and not an unbiased sampler.
"""
