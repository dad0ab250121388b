"""A graph of scores, pair weights and conflicts, from which kernels remove and merge items."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Floats, Mask, Rows
from coterie._jit import inline
from coterie._jit.buffers import new_record
from coterie._jit.simd import natural

Links = NDArray[np.int32]

CONFLICT = -np.inf
"""The weight of a pair that conflicts."""

_NOW = np.dtype(
    [("offset", "f8"), ("logged", "i8"), ("front", "i8"), ("back", "i8"), ("work", "i8")]
)

DECISION = np.dtype(
    [("item", "i4"), ("a", "i4"), ("b", "i4"), ("gain", "f8"), ("with_a", "f8"), ("with_b", "f8")],
    align=True,
)
"""A removed item is chosen if its gain, with what it earns from a and b if chosen, is positive."""


class LinkedGraph(NamedTuple):
    """Each edge is two half-edges, in linked lists. A deleted one has the target -1."""

    score: Floats
    alive: Mask
    degree: Links
    head: Links
    next: Links
    target: Links
    twin: Links
    weight: Floats
    mark: Links
    """Scratch, -1 between uses."""
    queue: Links
    """The items to look at again, in a ring."""
    queued: Mask
    log: Any
    now: Any


def linked_graph(scores: Floats, rows: Rows, weights: Floats) -> LinkedGraph:
    """From symmetric rows. The twins are left for `link_twins` to fill in."""
    count, lengths = len(scores), rows.lengths()
    following = np.arange(1, len(weights) + 1, dtype=np.int32)
    following[rows.starts[1:][lengths > 0] - 1] = -1
    return LinkedGraph(
        score=scores.copy(),
        alive=np.ones(count, bool),
        degree=lengths.astype(np.int32),
        head=np.where(lengths > 0, rows.starts[:-1], -1).astype(np.int32),
        next=following,
        target=rows.columns.copy(),
        twin=np.empty_like(following),
        weight=weights,
        mark=np.full(count, -1, np.int32),
        queue=np.append(lengths.clip(0, 255).astype(np.uint8).argsort(kind="stable"), 0).astype(
            np.int32
        ),
        queued=np.ones(count, bool),
        log=np.empty(count, DECISION),
        now=new_record(_NOW, 0, 0, 0, count, 0),
    )


@inline
def link_twins(graph: LinkedGraph) -> None:
    """Rows are sorted, so the half-edges into an item come in the order of its own row."""
    for item in range(len(graph.mark)):
        graph.mark[item] = graph.head[item]
    for edge in range(len(graph.target)):
        other = natural(graph.target[edge])
        graph.twin[edge] = graph.mark[other]
        graph.mark[other] += 1
    for item in range(len(graph.mark)):
        graph.mark[item] = -1


@inline
def first_edge(graph: LinkedGraph, item: int) -> int:
    edge = graph.head[natural(item)] = _live(graph, graph.head[natural(item)])
    return edge


@inline
def next_edge(graph: LinkedGraph, edge: int) -> int:
    after = graph.next[natural(edge)] = _live(graph, graph.next[natural(edge)])
    return after


@inline
def _live(graph: LinkedGraph, edge: int) -> int:
    found = np.int64(edge)
    while found >= 0 and graph.target[natural(found)] < 0:
        found = graph.next[natural(found)]
    graph.now.work += 1
    return int(found)


@inline
def edge_between(graph: LinkedGraph, a: int, b: int) -> int:
    """Either half of their edge, or -1."""
    if graph.degree[a] > graph.degree[b]:
        a, b = b, a
    edge = first_edge(graph, a)
    while edge >= 0 and graph.target[edge] != b:
        edge = next_edge(graph, edge)
    return edge


@inline
def enqueue(graph: LinkedGraph, item: int) -> None:
    if not graph.queued[natural(item)]:
        graph.queued[natural(item)], graph.queue[graph.now.back] = True, item
        graph.now.back = (graph.now.back + 1) % len(graph.queue)


@inline
def delete_edge(graph: LinkedGraph, edge: int) -> None:
    for half in (natural(edge), natural(graph.twin[natural(edge)])):
        graph.degree[natural(graph.target[half])] -= 1
        enqueue(graph, graph.target[half])
        graph.target[half] = -1


@inline
def remove(graph: LinkedGraph, item: int) -> None:
    """Leave `item` out, unless the log says otherwise."""
    graph.alive[natural(item)] = False
    edge = first_edge(graph, item)
    while edge >= 0:
        delete_edge(graph, edge)
        edge = next_edge(graph, edge)


@inline
def note(
    graph: LinkedGraph, item: int, gain: float, a: int, with_a: float, b: int, with_b: float
) -> None:
    entry = graph.log[graph.now.logged]
    entry.item, entry.gain, entry.a, entry.b = item, gain, a, b
    entry.with_a, entry.with_b = with_a, with_b
    graph.now.logged += 1
