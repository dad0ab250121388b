"""Training the head."""
