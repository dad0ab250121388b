"""First answers from both ends: greedy adding and greedy peeling, under every rule."""
