"""Too many embeddings for a matrix: solved through small dense problems, checked against all."""
