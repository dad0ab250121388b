"""Reduction rules for problems whose only rules are conflicts. Each keeps an optimal selection."""

from typing import Any

from coterie._base.arrays import Floats, Indices, Mask, Rows
from coterie._jit import inline, kernel
from coterie._jit.simd import natural
from coterie.search.reduction.graph import (
    CONFLICT,
    LinkedGraph,
    Links,
    delete_edge,
    edge_between,
    enqueue,
    first_edge,
    link_twins,
    next_edge,
    note,
    remove,
)

SMALL_COMPONENT = 32
_COMPONENT_NODES = 20_000


@kernel
def reduce(graph: LinkedGraph, linear: bool, work: int) -> bool:
    """Apply the rules until the count of work reaches `work`, or none fits, which returns True.

    A `linear` problem has no pair weights, and gets none.
    """
    now = graph.now
    if not now.work:
        link_twins(graph)
    while now.front != now.back and now.work < work:
        item = natural(graph.queue[now.front])
        now.front = (now.front + 1) % len(graph.queue)
        graph.queued[item] = False
        if graph.alive[item]:
            gone = _reduce_item(graph, item, linear)
            if gone >= 0:
                remove(graph, gone)
    return bool(now.front == now.back)


@inline
def _reduce_item(graph: LinkedGraph, item: int, linear: bool) -> int:
    """Apply the first rule that fits, and return the item that it makes needless, or -1."""
    score = graph.score[item]
    most = least = score
    edge = first_edge(graph, item)
    while edge >= 0:
        weight = graph.weight[edge]
        most += max(weight, 0.0)
        least += -max(graph.score[graph.target[edge]], 0.0) if linear else min(weight, 0.0)
        edge = next_edge(graph, edge)
    if most <= 0:
        return item
    if least >= 0:
        # It outweighs all that it could cost. Its rivals now lose, and will go in their turn.
        edge = first_edge(graph, item)
        while edge >= 0:
            graph.score[graph.target[edge]] += graph.weight[edge]
            edge = next_edge(graph, edge)
        graph.now.offset += score
        note(graph, item, 1.0, item, 0.0, item, 0.0)
        return item
    if graph.degree[item] <= 2 and _eliminate(graph, item, linear):
        return item
    return _dominated(graph, item) if linear else -1


@inline
def _eliminate(graph: LinkedGraph, item: int, linear: bool) -> bool:
    """Put the best choice for an item with one or two neighbours into their scores and pair."""
    first, score = first_edge(graph, item), graph.score[item]
    second = next_edge(graph, first)
    a, with_a, b, with_b, link = (
        graph.target[first],
        graph.weight[first],
        graph.target[first],
        0.0,
        -1,
    )
    if second >= 0:
        b, with_b = graph.target[second], graph.weight[second]
        link = edge_between(graph, a, b)
        if linear and link < 0:
            return _fold(graph, item, a, b)
    alone, only_a, only_b = max(score, 0.0), max(score + with_a, 0.0), max(score + with_b, 0.0)
    graph.now.offset += alone
    graph.score[a] += only_a - alone
    graph.score[b] += only_b - alone
    note(graph, item, score, a, with_a, b, with_b)
    together = max(score + with_a + with_b, 0.0) - only_a - only_b + alone
    if second >= 0 and link < 0:
        # The two half-edges that led to the item now join its neighbours.
        from_a, from_b = graph.twin[first], graph.twin[second]
        graph.target[from_a], graph.twin[from_a], graph.weight[from_a] = b, from_b, together
        graph.target[from_b], graph.twin[from_b], graph.weight[from_b] = a, from_a, together
        graph.target[first], graph.target[second], link = -1, -1, from_a
        enqueue(graph, a)
        enqueue(graph, b)
    elif second >= 0:
        graph.weight[link] = graph.weight[graph.twin[link]] = graph.weight[link] + together
    if link >= 0 and graph.weight[link] == 0:
        delete_edge(graph, link)
    return True


@inline
def _fold(graph: LinkedGraph, item: int, a: int, b: int) -> bool:
    """Degree-two folding: either the item is chosen or both its neighbours are, so they merge."""
    if graph.score[item] < max(graph.score[a], graph.score[b]):
        return False
    graph.now.offset += graph.score[item]
    graph.score[a] += graph.score[b] - graph.score[item]
    note(graph, item, 1.0, a, CONFLICT, a, 0.0)
    note(graph, b, -1.0, a, 2.0, a, 0.0)
    _mark_neighbours(graph, a, 1)
    edge = first_edge(graph, b)
    while edge >= 0:
        after, other = next_edge(graph, edge), graph.target[edge]
        if graph.mark[other] > 0:
            delete_edge(graph, edge)
        else:
            graph.target[graph.twin[edge]] = a
            graph.next[edge], graph.head[a] = graph.head[a], edge
            graph.degree[a] += 1
            enqueue(graph, other)
        edge = after
    graph.alive[b] = False
    _mark_neighbours(graph, a, -1)
    return True


@inline
def _dominated(graph: LinkedGraph, item: int) -> int:
    """A neighbour that scores no more and has all the item's conflicts, so that it can give way."""
    _mark_neighbours(graph, item, 1)
    probe, edge = -1, first_edge(graph, item)
    while edge >= 0:
        other = graph.target[edge]
        if probe < 0 or graph.degree[other] < graph.degree[probe]:
            probe = other
        edge = next_edge(graph, edge)
    # Such a neighbour is the one of least degree, or else is next to it.
    found, other, edge = -1, probe, first_edge(graph, probe)
    while other >= 0 and found < 0:
        fits = graph.mark[other] > 0 and graph.degree[other] >= graph.degree[item]
        if fits and graph.score[other] <= graph.score[item]:
            shared, own = 1, first_edge(graph, other)
            while own >= 0:
                shared += graph.mark[graph.target[own]] > 0
                own = next_edge(graph, own)
            if shared == graph.degree[item]:
                found = other
        other = graph.target[edge] if edge >= 0 else -1
        edge = next_edge(graph, edge) if edge >= 0 else -1
    _mark_neighbours(graph, item, -1)
    return found


@inline
def _mark_neighbours(graph: LinkedGraph, item: int, mark: int) -> None:
    edge = first_edge(graph, item)
    while edge >= 0:
        graph.mark[graph.target[edge]] = mark
        edge = next_edge(graph, edge)


@kernel
def undo(log: Any, chosen: Mask) -> None:
    """Decide the removed items, last first, given the choice among those that stayed."""
    for k in range(len(log) - 1, -1, -1):
        entry = log[k]
        gain = entry.gain + (entry.with_a if chosen[entry.a] else 0.0)
        chosen[entry.item] = gain + (entry.with_b if chosen[entry.b] else 0.0) > 0


@kernel
def enumerate_components(scores: Floats, weights: Floats, gains: Floats, best: Indices) -> None:
    """For each small problem, the bits of its best selection; or -1 if that takes too long.

    `scores` is (k, s) and `weights` (k, s, s). `gains` is scratch, of shape (s + 2, s + 1).
    """
    size = scores.shape[1]
    for problem in range(len(scores)):
        weight, upside = weights[problem], gains[size + 1]
        for item in range(size):
            gains[0, item], upside[item] = scores[problem, item], 0.0
            for other in range(item + 1, size):
                upside[item] += max(weight[item, other], 0.0)
        # Row d holds the gains after d items are chosen, and its last entry their value.
        gains[0, size], top, best[problem] = 0.0, 0.0, 0
        depth = item = bits = nodes = 0
        while depth >= 0 and nodes < _COMPONENT_NODES:
            nodes += 1
            bound = gains[depth, size]
            for other in range(item, size):
                bound += max(gains[depth, other] + upside[other], 0.0)
            if bound <= top:
                depth, item = depth - 1, size
                while item and not bits >> item - 1 & 1:
                    item -= 1
                bits &= ~(1 << max(item - 1, 0))
            elif gains[depth, item] + upside[item] > 0:
                for other in range(item + 1, size):
                    gains[depth + 1, other] = gains[depth, other] + weight[item, other]
                gains[depth + 1, size] = gains[depth, size] + gains[depth, item]
                depth, bits, item = depth + 1, bits | 1 << item, item + 1
                if gains[depth, size] > top:
                    top, best[problem] = gains[depth, size], bits
            else:
                item += 1
        if depth >= 0:
            best[problem] = -1


@kernel
def cover_by_cliques(
    conflicts: Rows, order: Indices, left: Floats, tally: Links, clique: Links
) -> float:
    """What no independent set exceeds: cliques pay off the scores, and each yields one item.

    `left` holds the scores, and is used up. `tally` is zeros, and `clique` is scratch.
    """
    total = 0.0
    for item in order:
        while left[item] > 0:
            size, payment, member = 0, left[item], item
            at, end = conflicts.starts[item], conflicts.starts[item + 1]
            while member >= 0:
                clique[size], size, payment = member, size + 1, min(payment, left[member])
                for k in range(conflicts.starts[member], conflicts.starts[member + 1]):
                    tally[natural(conflicts.columns[natural(k)])] += 1
                member = -1
                for k in range(at, end):
                    other = natural(conflicts.columns[natural(k)])
                    if tally[other] == size and left[other] > 0:
                        degree = conflicts.starts[other + 1] - conflicts.starts[other]
                        if (
                            member < 0
                            or degree < conflicts.starts[member + 1] - conflicts.starts[member]
                        ):
                            member = other
            for member in clique[:size]:
                left[member] -= payment
                for k in range(conflicts.starts[member], conflicts.starts[member + 1]):
                    tally[natural(conflicts.columns[natural(k)])] = 0
            total += payment
    return total
