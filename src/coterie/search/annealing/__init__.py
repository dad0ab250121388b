"""The sparse engine: simulated annealing of sixteen replicas at once, at O(degree) a move.

The first temperature follows from what flips cost at a local optimum. Replicas run hotter and
colder than that, and the next anneal, three times as long, centres on those that did best. Greedy
peeling and adding repair any broken rows. Replicas are merged into the best selection by partition
crossover: where two differ in parts with nothing between them, each part is taken from the better
one.
"""
