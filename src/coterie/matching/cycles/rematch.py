"""The local move: split each label between two groups of sets, and rematch the halves."""

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Indices
from coterie.matching.assignments import assign, assignment_problem
from coterie.matching.cycles.costs import Block, MultiCosts
from coterie.problem.matrices import padded_square
from coterie.problem.weights import DensePairs, PairObjective
from coterie.search.solver import solve_step

_LEAST_MOVES, _MOVES_PER_ITEM = 1000, 4


def rematch(costs: MultiCosts, labels: Indices, sides: Indices, seed: int) -> tuple[Indices, float]:
    """New labels, and how much less they cost, which is never negative.

    `sides` is 1 or -1 for the sets of the two groups, and 0 for sets that share no label. Matches
    within a group stay, so this is a matching between two sets of half labels.
    """
    side = sides.tolist()
    blocks = [block for (g, h), block in costs.blocks.items() if side[g] * side[h] < 0]
    if not blocks:
        return labels, 0.0
    point_sides = sides[costs.set_of]
    # The same label is a different half on each side.
    names, halves = np.unique(2 * labels + (point_sides > 0), return_inverse=True)
    ends = np.concatenate([[block.left, block.right] for block in blocks], axis=1)
    ends = halves[np.where(point_sides[ends[0]] > 0, ends, ends[::-1])]
    keys, item_of, listed = np.unique(
        ends[0] * len(names) + ends[1], return_inverse=True, return_counts=True
    )
    joins = np.column_stack(np.divmod(keys, len(names)))
    unary = np.concatenate([block.costs for block in blocks])
    scores = -np.bincount(item_of, unary, len(keys)).astype(np.float64)

    members = costs.members(halves, np.arange(len(labels)))
    reach = members @ costs.linked
    missing = np.einsum("ij,ij->i", reach[joins[:, 0]], members[joins[:, 1]]) - listed
    scores[missing > 0] -= costs.unlisted * missing[missing > 0]
    present = names[joins[:, 0]] // 2 == names[joins[:, 1]] // 2

    if any(len(block.edge_costs) for block in blocks):
        chosen, saving = _quadratic(joins, scores, present, blocks, item_of, seed)
    else:
        chosen = assign(joins, scores)
        saving = float(scores[chosen].sum() - scores[present].sum())
    # Halves that only unlisted matches held together come apart too.
    together = np.flatnonzero(np.diff(names // 2) == 0)
    loose = np.einsum("ij,ij", reach[together], members[together + 1])
    if loose := loose - (listed + missing)[present].sum():
        saving += float(loose) * costs.unlisted
    joined = np.arange(len(names))
    joined[joins[chosen, 0]] = joins[chosen, 1]
    return joined[halves], saving


def _quadratic(
    joins: Indices,
    scores: Floats,
    present: NDArray[np.bool_],
    blocks: list[Block],
    item_of: Indices,
    seed: int,
) -> tuple[Indices, float]:
    allowed = np.flatnonzero(scores > -np.inf)
    if not (count := len(allowed)):
        return allowed, 0.0
    renumbered = np.full(len(scores), -1)
    renumbered[allowed] = np.arange(count)
    items = np.split(renumbered[item_of], np.cumsum([len(block.costs) for block in blocks]))
    first = np.concatenate([own.take(b.first) for own, b in zip(items, blocks, strict=False)])
    second = np.concatenate([own.take(b.second) for own, b in zip(items, blocks, strict=False)])
    values = -np.concatenate([block.edge_costs for block in blocks])
    if count < len(scores):
        possible = (first >= 0) & (second >= 0)
        first, second, values = first[possible], second[possible], values[possible]
    weights = _weights(scores[allowed], first, second, values)
    problem = assignment_problem(weights, joins[allowed])
    start = np.flatnonzero(present[allowed])
    moves = _LEAST_MOVES + _MOVES_PER_ITEM * count
    result = solve_step(problem, iterations=moves, seed=seed, threads=1, start=start)
    return allowed[result.selected], result.value - weights.value(start)


def _weights(scores: Floats, first: Indices, second: Indices, values: Floats) -> PairObjective:
    """Every block repeats the same pairs of items, and summing them in a table is far quicker."""
    count = len(scores)
    if 4 * len(values) < count**2:
        return PairObjective.from_edges(scores, first, second, values)
    table = np.bincount(first * count + second, values, count**2).reshape(count, count)
    dense = padded_square(count)
    np.add(table, table.T, out=dense[:, :count])
    np.fill_diagonal(dense, 0.0)
    dense /= 2
    return PairObjective.from_parts(scores + table.diagonal(), DensePairs(dense))
