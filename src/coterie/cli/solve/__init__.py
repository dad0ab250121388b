"""``coterie solve``: its flags, and the answers that it prints."""
