"""Taillard's tabu search: exchange the places of two items, in O(n^2) a move."""

from coterie._jit import inline, kernel
from coterie._jit.random import below
from coterie._jit.simd import LANES, at_least, load, lowest_bit, natural, splat, store
from coterie.search.permutations.kernels.layout import Layout, Terms

_ROUNDING = 1e-13


@kernel
def advance(terms: Terms, layout: Layout, tenure: int, moves: int) -> None:
    """Make `moves` exchanges: first those that lead to the goal, and then the best allowed."""
    now, places = layout.now, layout.places
    for _ in range(moves):
        now.moves += 1
        first, second = _towards_goal(layout)
        if first < 0:
            _keep_if_best(layout)
            first, second = _best_exchange(layout)
            if first < 0:
                continue
            layout.returns[first, places[first]] = now.moves + 2 + below(now, tenure)
            layout.returns[second, places[second]] = now.moves + 2 + below(now, tenure)
        _exchange(terms, layout, natural(first), natural(second))
        if now.placed == len(places):
            _keep_if_best(layout)


@inline
def _towards_goal(layout: Layout) -> tuple[int, int]:
    """An exchange that puts one more item at its goal, or -1 twice once all have been there."""
    now, places = layout.now, layout.places
    while now.placed < len(places):
        item = now.placed
        now.placed += 1
        for other in range(item + 1, len(places)):
            if places[other] == layout.goal[item]:
                return other, item
    return -1, -1


@inline
def _keep_if_best(layout: Layout) -> None:
    now = layout.now
    if now.cost < now.least:
        now.least = now.cost
        for item in range(len(layout.places)):
            layout.best[item] = layout.places[item]


@inline
def _best_exchange(layout: Layout) -> tuple[int, int]:
    """The exchange that gains most, of those that are not banned or would beat the best."""
    now, width = layout.now, layout.gains.shape[1]
    margin = _ROUNDING * abs(now.cost) + 1e-300
    clock, record = splat(now.moves), splat(now.cost - now.least + margin)
    first = second = -1
    bar = splat(-1e300)
    for i in range(1, len(layout.places)):
        for k in range(0, i, LANES):
            gains = load(layout.gains, i * width + k)
            allowed = at_least(clock, load(layout.bans, i * width + k)) | at_least(gains, record)
            better = allowed & at_least(gains, bar)
            while better:
                first, second = i, k + lowest_bit(better)
                bar = splat(layout.gains[first, natural(second)] + margin)
                better = better & better - 1 & at_least(gains, bar)
    return first, second


@inline
def _exchange(terms: Terms, layout: Layout, first: int, second: int) -> None:
    places = layout.places
    layout.now.cost -= layout.gains[first, second]
    for term in range(len(terms.flows)):
        _shift(terms, layout, term, first, second)
    places[first], places[second] = places[second], places[first]
    for k in range(2):
        _refresh(terms, layout, second if k else first)


@inline
def _shift(terms: Terms, layout: Layout, term: int, first: int, second: int) -> None:
    """An exchange adds an outer product to the costs, and one of differences to the gains."""
    places, changes, width = layout.places, layout.changes, layout.gains.shape[1]
    here, there = natural(places[first]), natural(places[second])
    for k in range(len(places)):
        changes[0, k] = 2 * (terms.flows[term, first, k] - terms.flows[term, second, k])
        changes[1, k] = terms.distances[term, there, k] - terms.distances[term, here, k]
    for k in range(len(places)):
        changes[2, k] = changes[1, natural(places[k])]
    for i in range(len(places)):
        flow = changes[0, i]
        if flow != 0:
            for k in range(0, width, LANES):
                change = splat(flow) * load(changes, width + k)
                store(layout.costs, i * width + k, load(layout.costs, i * width + k) + change)
        less_flow, less_distance = splat(-flow), splat(-changes[2, i])
        for k in range(0, i, LANES):
            flows, distances = load(changes, k), load(changes, 2 * width + k)
            change = (flows + less_flow) * (distances + less_distance)
            store(layout.gains, i * width + k, load(layout.gains, i * width + k) + change)


@inline
def _refresh(terms: Terms, layout: Layout, item: int) -> None:
    """The gains and bans of an item that has moved."""
    places, costs, returns = layout.places, layout.costs, layout.returns
    here = natural(places[item])
    for other in range(len(places)):
        if other != item:
            there, i, j = natural(places[other]), max(item, other), min(item, other)
            between = 4 * terms.flows[0, item, other] * terms.distances[0, here, there]
            before = costs[item, here] + costs[other, there]
            layout.gains[i, j] = before - costs[item, there] - costs[other, here] - between
            layout.bans[i, j] = min(returns[item, there], returns[other, here])
