"""Ways to describe a patch of an image as a vector."""
