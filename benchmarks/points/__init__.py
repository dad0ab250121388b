"""Point matching beside its peers. Run ``python -m benchmarks.points DATA``."""
