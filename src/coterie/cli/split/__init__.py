"""``coterie split``."""
