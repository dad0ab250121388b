"""The engine for `Problem.cover`: annealing of exchanges, on one table or region by region.

The first picks are drawn as in k-means++. Beyond about 2,500 rows, one region of neighbouring picks
is annealed at a time, on a sample of its rows, and a change is kept if it is better for all rows.
The bound is Lagrangian up to about 2,900 rows, and beyond that only the sum of the best scores.
"""
