"""Branch and bound: it proves an answer best, bounds the optimum, or shows that there is none.

A node chooses one more item, and its later siblings go without that item. Greedy colouring sorts
the free items into classes that each yield one item at most. With pair weights, an item is bounded
by its gain and half its best pair in each class, and negative pairs by a linear term. Each upper
limit gives a Lagrangian bound. Cliques in a large sparse graph get one small tree per vertex.

A long proof is split among eight searches, which hand branches over between rounds of equal work,
so the number of threads changes nothing.
"""
