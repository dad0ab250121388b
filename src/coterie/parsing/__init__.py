"""What the readers of all formats share, our own included: limits, text, JSON and arrays."""
