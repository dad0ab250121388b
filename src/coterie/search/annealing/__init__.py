"""The sparse engine: simulated annealing of sixteen replicas at once, at O(degree) a move."""
