"""The engine for `Problem.cover`: annealing of exchanges, on one table or region by region."""
