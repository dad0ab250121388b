"""``coterie match``: its flags, its inputs, and the answers that it prints."""
