"""Branch and bound: it proves an answer best, bounds the optimum, or shows that there is none."""
