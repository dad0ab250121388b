"""A million embeddings beside greedy, and a cluster beside one machine."""
