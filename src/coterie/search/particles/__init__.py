"""The particle filter of Wang et al."""
