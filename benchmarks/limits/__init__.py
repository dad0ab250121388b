"""Files past the limits, and files of ten times the usual size."""
