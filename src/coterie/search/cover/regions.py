"""A cover of many rows, improved one region at a time (POPMUSIC, Taillard and Voss, 2002)."""

import math

import numpy as np

from coterie._base.arrays import Floats, Indices, largest
from coterie._runtime.runner import Step
from coterie.problem.diversity import Cover
from coterie.problem.rules import Rules
from coterie.search.context import Search
from coterie.search.cover.stream import Exchanges, move_work, sites_of
from coterie.search.shortlists import shortlist

_SITES, _MOST_CLIENTS = 1500, 8000
_LEAST_CENTRES, _MOST_CENTRES = 24, 500
_FIRST_SWEEPS, _LATER_SWEEPS = 3, 15
"""A region's first search is a plain descent; later ones also anneal."""

_BATCHES = 8


def seeded(
    cover: Cover, rules: Rules, free: Indices, size: int, random: np.random.Generator
) -> Indices:
    """The included items, and others drawn by what they pay so far, as in k-means++, in batches."""
    chosen, wanted = rules.include, size - len(rules.include)
    if wanted >= len(free):
        return np.union1d(chosen, free)
    pool = np.sort(random.permutation(free)[: max(20_000, 20 * wanted)])
    gaps, fresh = np.full(len(pool), np.inf), chosen
    for batch in np.array_split(np.arange(wanted), min(max(wanted, 1), _BATCHES)):
        if len(fresh):
            gaps = np.minimum(gaps, cover.distances.closest(pool, fresh)[0])
        odds = cover.demand[pool] * (gaps if len(fresh) else 1) + 1e-300
        keys = np.where(
            np.isin(pool, chosen), -np.inf, np.log(odds) + random.gumbel(size=len(pool))
        )
        fresh = pool[largest(keys, len(batch))]
        chosen = np.append(chosen, fresh)
    return np.sort(chosen)


class Regions:
    """Holds a valid selection, and each row's nearest chosen row."""

    def __init__(
        self, search: Search, cover: Cover, chosen: Indices, random: np.random.Generator
    ) -> None:
        self._search, self._cover, self._random = search, cover, random
        self._rules, self._distances = search.problem.rules, cover.distances
        self._free, self._rows = self._rules.mask(search.free), np.arange(len(cover.demand))
        self._chosen, self._visits = chosen, np.zeros(len(self._rows))
        self._gaps, self._owners = np.zeros(len(self._rows)), self._rows.copy()
        others = np.setdiff1d(self._rows, chosen, assume_unique=True)
        self._gaps[others], self._owners[others] = self._distances.closest(others, chosen)
        self.value = self._value(chosen, self._gaps)

    def improve(self) -> Step:
        """Solve the least visited region afresh, with all chosen rows outside it held fixed."""
        cover, rules, distances = self._cover, self._rules, self._distances
        centres, visits = self._region()
        clients = np.flatnonzero(rules.mask(centres)[self._owners])
        opened = centres[self._free[centres]]
        kept = np.setdiff1d(self._chosen, opened, assume_unique=True)
        items = np.union1d(self._sites(clients, centres, kept), opened)
        demand = cover.demand[clients]
        if len(clients) > _MOST_CLIENTS and demand.any():
            draws = self._random.choice(clients, _MOST_CLIENTS, p=demand / demand.sum())
            clients, demand = draws, np.full(_MOST_CLIENTS, demand.sum() / _MOST_CLIENTS)
        clients, demand = clients[:_MOST_CLIENTS], demand[:_MOST_CLIENTS]
        caps = demand * distances.closest(clients, kept)[0] if len(kept) else demand + np.inf
        costs = distances.between(items, clients)
        costs *= demand
        sites = sites_of(costs, caps, cover.scores[items], rules.restricted(items, kept))
        seed, turn = self._random.integers(2**62, size=2).tolist()
        stream = Exchanges(sites, items.searchsorted(opened), seed, turn)
        left = self._search.run.seconds_left
        sweeps = _LATER_SWEEPS if visits else _FIRST_SWEEPS
        step = stream.run_slice(sweeps * len(items), math.inf, left) if len(items) else Step()
        work = step.moves * move_work(sites, len(opened)) + stream.flips * 8 * len(clients)
        work += distances.work * len(clients) * (2 * len(items) + len(kept)) + 100 * len(self._rows)
        fresh = np.setdiff1d(items, self._chosen, assume_unique=True)
        self._visits[fresh] = self._visits[centres] = visits + 1
        if step.items is not None and left() > 0:
            work += self._accept_if_better(np.union1d(kept, items[step.items]))
        return Step(0, self._chosen, self.value, work=work)

    def _region(self) -> tuple[Indices, float]:
        """A chosen row and those nearest to it, until they serve enough clients; and its visits."""
        chosen, visits = self._chosen, self._visits
        seed = chosen[[(visits[chosen] + self._random.random(len(chosen))).argmin()]]
        near = chosen[self._distances.between(seed, chosen)[0].argsort(kind="stable")]
        near = near if visits[seed[0]] else near[visits[near] == 0]
        served = np.bincount(self._owners, minlength=len(self._rows))[near].cumsum()
        centres = np.union1d(
            near[: np.clip(served.searchsorted(_SITES), _LEAST_CENTRES, _MOST_CENTRES)], seed
        )
        return centres, visits[seed[0]]

    def _sites(self, clients: Indices, centres: Indices, kept: Indices) -> Indices:
        """The region's rows or, of too many, those nearest the middle of their clusters."""
        rules, distances = self._rules, self._distances
        usable = self._free & ~rules.in_conflict(kept) & ~rules.mask(kept)
        members = rules.sets.members
        usable[members.take(np.flatnonzero(members.count_marked(rules.mask(kept)))).columns] = False
        items = clients[usable[clients]]
        if len(items) < _SITES // 10:
            others = np.flatnonzero(usable)
            gaps = distances.closest(others, centres[:: 1 + len(centres) // 8])[0]
            return np.union1d(items, shortlist(rules, others, -gaps, _SITES // 10))
        if len(items) <= _SITES:
            return items
        merits = self._random.random(len(items))
        if distances.metric != "precomputed":
            ranks = self._central_ranks(clients, items, centres)
            merits = np.maximum(-ranks, -len(items) / len(centres) * 4 * merits)
        scores = self._cover.scores[items]
        best = items[largest(scores, _SITES // 5 if np.ptp(scores) else 0)]
        return np.union1d(shortlist(rules, items, merits, _SITES), best)

    def _central_ranks(self, clients: Indices, items: Indices, centres: Indices) -> Floats:
        """Each item's rank within its cluster, by its distance to the cluster's mean."""
        ranks, demand = np.empty(len(items)), self._cover.demand
        for centre in centres.tolist():
            own = np.flatnonzero(self._owners[items] == centre)
            served = self._random.permutation(clients[self._owners[clients] == centre])[
                :_MOST_CLIENTS
            ]
            weights = demand[served] + 1e-300
            middle = weights @ self._distances.points(served) / (weights.sum() or 1.0)
            gaps = np.empty(len(own))
            for band in self._distances.bands(np.arange(len(own)), 1):
                steps = self._distances.points(items[own[band]]) - middle
                gaps[band] = np.einsum("ij,ij->i", steps, steps)
            ranks[own[gaps.argsort()]] = np.arange(len(own))
        return ranks

    def _accept_if_better(self, chosen: Indices) -> float:
        """Return the work that it took to find out."""
        new, distances = np.setdiff1d(chosen, self._chosen, assume_unique=True), self._distances
        if np.array_equal(chosen, self._chosen) or not self._rules.allows(chosen):
            return 0.0
        gaps, owners = self._gaps.copy(), self._owners.copy()
        orphans = np.flatnonzero(~self._rules.mask(chosen)[owners])
        if len(new):
            least, nearest = distances.closest(self._rows, new)
            gaps, owners = np.minimum(gaps, least), np.where(least < gaps, nearest, owners)
        gaps[orphans], owners[orphans] = distances.closest(orphans, chosen)
        gaps[new], owners[new] = 0.0, new
        if (value := self._value(chosen, gaps)) > self.value:
            self._chosen, self._gaps, self._owners, self.value = chosen, gaps, owners, value
        return distances.work * (len(self._rows) * (len(new) + 50) + len(orphans) * len(chosen))

    def _value(self, chosen: Indices, gaps: Floats) -> float:
        return float(self._cover.scores[chosen].sum() - (self._cover.demand * gaps).sum())
