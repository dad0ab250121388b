"""The detector's compiled loops. They allocate nothing: callers bring every array."""
