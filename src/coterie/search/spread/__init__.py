"""The engine for `Problem.spread`: bisect on the distance, and solve for conflicts."""
