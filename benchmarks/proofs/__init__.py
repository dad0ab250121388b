"""Time to a proof, beside networkx, igraph and CP-SAT."""
