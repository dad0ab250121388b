"""Ten passages that suit a query and differ from each other, at most one from each source.

The embeddings are made up. With your own, replace `passages`.
"""

import numpy as np

import coterie

SIZE = 10
REDUNDANCY = 0.25
"""What a pair of identical passages costs, where a perfectly relevant passage earns 1."""


def passages(count=50_000, dimensions=64):
    """Unit embeddings, a source for each, and a query. Each source keeps to one topic."""
    random = np.random.default_rng(0)
    topics = random.standard_normal((200, dimensions))
    sources = random.integers(0, 2000, count)
    rows = topics[sources % 200] + 0.7 * random.standard_normal((count, dimensions))
    query = topics[:4].sum(axis=0)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows.astype(np.float32), sources, query / np.linalg.norm(query)


def greedy_mmr(rows, sources, relevance, redundancy):
    """Maximal marginal relevance: keep adding the passage that raises the objective most."""
    gains, chosen = relevance.copy(), []
    for _ in range(SIZE):
        chosen.append(best := gains.argmax())
        gains -= redundancy * (rows @ rows[best])
        gains[sources == sources[best]] = -np.inf
    return chosen


rows, sources, query = passages()
relevance = rows @ query
problem = coterie.Problem.from_features(
    rows, scores=relevance, scale=-REDUNDANCY, groups=sources, size=SIZE
)
result = coterie.solve(problem)

print("               objective  relevance  similarity")
for method, chosen in {
    "Most relevant": greedy_mmr(rows, sources, relevance, 0.0),
    "Greedy MMR": greedy_mmr(rows, sources, relevance, REDUNDANCY),
    "Coterie": result.selected,
}.items():
    similarity = (rows[chosen] @ rows[chosen].T)[np.triu_indices(SIZE, 1)].mean()
    print(
        f"{method:14} {problem.value(chosen):9.3f} {relevance[chosen].mean():10.3f} "
        f"{similarity:11.3f}"
    )
print(f"No selection can exceed {result.bound:.3f}.")
