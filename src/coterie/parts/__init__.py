"""A part-based object detector, learned from boxed photos."""
