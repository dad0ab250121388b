"""The detector beside dlib: ``python -m benchmarks.detector DATA``."""
