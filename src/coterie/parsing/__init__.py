"""What the readers of all formats share, our own included: limits, messages, text and arrays."""
