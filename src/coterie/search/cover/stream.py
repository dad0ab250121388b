"""Anneals of a table of sites and clients, each longer than the last."""

import math
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Indices, aligned_zeros
from coterie._jit import loader
from coterie._jit.buffers import new_record
from coterie._runtime.streams import Stream, moves_per_step
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective
from coterie.search.adjacency import adjacency
from coterie.search.cover.kernels import NOW, Plan, Sites, anneal

_HEATS = (0.3, 0.1, 0.6)
"""Anneals start in turn at these shares of the mean loss of a move from a local optimum."""

_FIRST_SWEEPS, _GROWTH, _MOST_SWEEPS, _QUENCH = 8, 1.5, 2000, 3
_NOTHING = np.zeros(0, np.int64)


def sites_of(costs: Floats, caps: Floats, scores: Floats, rules: Rules) -> Sites:
    """From (sites, clients) `costs`. `rules` may have neither included nor excluded items."""
    padded = aligned_zeros((len(costs), -(-len(caps) // 8) * 8), np.float64)
    padded[:, : len(caps)] = costs
    unsized = replace(rules, min_size=0, max_size=None)
    lists = adjacency(PairObjective.from_matrix(scores), unsized, expand=True)
    lists = lists._replace(min_size=rules.min_size, max_size=rules.largest_size)
    # Where no site is open anyway, a client's cap need only be as high as its dearest site.
    return Sites(padded, np.where(np.isinf(caps), costs.max(axis=0, initial=0.0), caps), lists)


def move_work(sites: Sites, size: int) -> float:
    clients, entries = len(sites.caps), len(sites.rules.costs) / max(1, len(sites.costs))
    return 60 + clients * (0.3 + 5 / max(size, 2)) + size * (1 + 3 * entries)


class Exchanges(Stream):
    """`start` must keep the conflicts and the sizes."""

    shared: Sites

    def __init__(self, sites: Sites, start: Indices, seed: int, turn: int) -> None:
        count, rules, clients = len(sites.costs), sites.rules, len(sites.caps)
        self.shared, self.step, self._turn = (
            sites,
            moves_per_step(move_work(sites, len(start))),
            turn,
        )
        first, second = aligned_zeros((2, sites.costs.shape[1]), np.float64)
        first[:clients] = second[:clients] = sites.caps
        broken = int(np.count_nonzero((rules.lower > 0) | (rules.upper < 0)))
        self._plan = Plan(
            opened=np.zeros(count + 1, np.int64),
            slot=np.full(count, -1),
            blockers=np.zeros(count, np.int64),
            first=first,
            second=second,
            nearest=np.full((clients, 2), count),
            loss=np.zeros(count + 1),
            scratch=np.zeros(count + 1),
            loads=np.zeros(len(rules.lower)),
            penalties=np.zeros(len(rules.lower)),
            best=np.zeros(count, bool),
            now=new_record(NOW, seed, 0, 0, 0, broken, -sites.caps.sum(), -np.inf, 0, 0, 0, 0),
        )
        anneal(sites, self._plan, 0, np.ascontiguousarray(start, np.int64))
        rows = rules.rows_of.columns
        typical = np.bincount(rows, np.abs(rules.costs), len(rules.lower))
        typical = np.maximum(typical / np.maximum(np.bincount(rows, None, len(typical)), 1), 1)
        worth = first.sum() / max(1, len(start)) + np.abs(rules.scores).mean()
        self._plan.penalties[:] = (worth or 1.0) / typical
        self._sweeps = float(_FIRST_SWEEPS)
        self._phases = [count, _QUENCH * count]
        """The moves of the phases to come, last first. The slope is measured in the last one."""

    def advance(self, moves: int, target: float) -> int:
        made, now, count = 0, self._plan.now, len(self._plan.slot)
        while made < moves and now["best"] < target:
            if not self._phases:
                self._turn, length = self._turn + 1, int(self._sweeps) * count
                heat = _HEATS[self._turn % len(_HEATS)] * now["slope"] / max(1, now["refused"])
                now["temperature"], now["cooling"] = heat, heat / length
                self._phases = [count, length + (_QUENCH - 1) * count]
                self._sweeps = min(_GROWTH * self._sweeps, _MOST_SWEEPS)
            done = min(moves - made, self._phases[-1])
            anneal(self.shared, self._plan, done, _NOTHING)
            made, self._phases[-1] = made + done, self._phases[-1] - done
            if not self._phases[-1]:
                self._phases.pop()
                if self._phases:
                    now["slope"] = now["refused"] = 0
        return made

    @property
    def flips(self) -> int:
        """How often a site was opened or closed. Each time costs a pass over the clients."""
        return int(self._plan.now["flips"])

    @property
    def best_value(self) -> float:
        return float(self._plan.now["best"])

    def best_items(self) -> Indices:
        return np.flatnonzero(self._plan.best)


@loader
def load_kernel() -> None:
    sites = sites_of(np.ones((1, 1)), np.ones(1), np.ones(1), Rules.none(1))
    Exchanges(sites, _NOTHING, 0, 0).advance(1, math.inf)
