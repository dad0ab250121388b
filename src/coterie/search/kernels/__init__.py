"""The compiled loops. They allocate nothing, hold no lock and return every few milliseconds."""
