"""A selection has a spread above r if it is valid when all pairs within r conflict."""

import itertools
import math
from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import NoSolutionError
from coterie._runtime.runner import Step, Steps
from coterie.problem import assembled
from coterie.problem.diversity import Spread
from coterie.problem.rules import LINEAR, Rules
from coterie.problem.weights import PairObjective
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Engine
from coterie.search.presolve import Contradiction
from coterie.search.shortlists import shortlist, valid_selection
from coterie.search.solver import subsearch
from coterie.search.spread.geometry import ClosePairs, close_pairs, crowding, farthest_first

_WHOLE, _LISTED_A_PICK, _MOST_PROVED = 2500, 5, 4096
"""Up to so many rows are searched together. Of more, a shortlist holds so many for each pick."""

_SMALL = 60
"""Up to so many, each distance is settled by a proof."""

_FIRST_MOVES, _MOST_MOVES = 2000, 500_000
_DEFAULT_WORK, _LARGE_WORK = 1.5e9, 6e9
_LEAST_LISTED, _MOST_LEVELS, _IDLE_ROUNDS = 1000, 20_000, 3
_PAIR_WORK = 60
_REACH = 1.25
"""A shortlist's pairs go up to this many times the present spread."""


class Dispersion(Engine):
    """Pairs of included items are left out of the search, though they count in the value.

    So where two of those are close, the other picks are still spread as far as they can be.
    """

    objective, keeps, proves = Spread, BASIC_RULES - {"compatible"} | LINEAR, True
    move_work = 200.0

    @classmethod
    def suits(cls, search: Search) -> bool:
        return search.settings.method != "exact" or len(search.free) <= _MOST_PROVED

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        assert isinstance(search.problem.objective, Spread)
        self._spread, self._rules = search.problem.objective, search.problem.rules
        self._distances, include = self._spread.distances, self._rules.include
        self._ceiling = self._spread.value(include) if len(include) > 1 else math.inf
        self._whole = len(search.free) <= max(_WHOLE, _LISTED_A_PICK * self._rules.min_size)
        self._exact = search.settings.method == "exact"
        self._whole |= self._exact
        self.default_moves: int = int(
            (_DEFAULT_WORK if self._whole else _LARGE_WORK) / self.move_work
        )
        self._random = np.random.default_rng(search.settings.seed)
        self._picks, self._gap, self._left = include[:0], -math.inf, math.inf
        """The best selection without the included items; its spread; and the moves left."""

    def steps(self, moves: int | None) -> Steps:
        """The included items' own spread is a bound too. It comes last, or it would end all."""
        self._left, last = moves or math.inf, Step(bound=self._ceiling)
        self.search.run.at_stop(lambda: last)
        for step in self._steps():
            if step.items is not None and step.value >= self._ceiling:
                step = step._replace(value=self._ceiling, preferred=True)
                if self._exact:  # The value is proved, so the rest gets a limited effort.
                    self._exact, self._left = False, min(self._left, self.default_moves)
            yield step
        yield last

    def _steps(self) -> Steps:
        search, rules, distances = self.search, self._rules, self._distances
        size = max(rules.min_size, len(rules.include))
        wanted, reach = farthest_first(distances, rules.include, search.free, size)
        bound = math.inf
        if distances.metric != "precomputed":
            # All rows lie within `reach` of fewer than `size` picks, so two chosen rows share one.
            bound = 1.001 * reach * (4 if distances.metric == "cosine" else 2) + distances.rounding
        if search.incumbent.items is not None:
            self._offer(search.incumbent.items)
        yield self._offer(valid_selection(search, wanted, -1.0))._replace(bound=bound)
        if self._gap == math.inf:
            return
        if self._whole:
            yield from self._improve(search.free, bound, rounds=math.inf)
            return
        count, extra = (
            max(_LEAST_LISTED, _LISTED_A_PICK * size),
            np.setdiff1d(wanted, rules.include),
        )
        idle = 0
        while self._left > 0 and not (search.settings.patient and idle >= _IDLE_ROUNDS):
            before = self._gap
            chosen = np.union1d(self._picks, rules.include)
            guide = max(self._gap, reach) if len(extra) else self._gap
            merits = -crowding(distances, search.free, chosen, guide)
            merits += 0.3 * self._random.random(len(merits))
            items = np.unique(
                np.concatenate([shortlist(rules, search.free, merits, count), self._picks, extra])
            )
            yield self._spent(
                distances.work * (len(search.free) * (len(chosen) + 50) + len(items) ** 2 / 2)
            )
            yield from self._improve(items, _REACH * guide, rounds=3)
            extra, idle = extra[:0], 0 if self._gap > before else idle + 1

    def _improve(self, items: Indices, reach: float, rounds: float) -> Steps:
        """Bisect with short searches, and again with longer ones, between the best and `reach`."""
        distances, settings = self._distances, self.search.settings
        exact = self._whole and len(items) <= _MOST_PROVED
        rules = self._rules.restricted(items, self._rules.include)
        pairs = close_pairs(distances, items, rules.conflicts, reach, exact)
        near = np.full(len(items), np.inf)
        if len(self._rules.include):
            near = distances.nearest(items, self._rules.include)[0]
        lengths = pairs.lengths[pairs.lengths >= 0]
        # Where nothing is proved, a sample of the distances serves as well.
        lengths = lengths if exact else lengths[:: 1 + len(lengths) // _MOST_LEVELS]
        levels = np.unique(np.concatenate([lengths, near[near <= pairs.reach]]))
        top = len(levels)
        small = exact and settings.method != "tabu" and len(items) <= _SMALL
        for lap in itertools.takewhile(lambda lap: lap < rounds, itertools.count()):
            moves, high = min((_FIRST_MOVES + len(items)) * 4**lap, _MOST_MOVES), top
            # A longer search may pass where a shorter one failed, but seldom far beyond.
            stride, low = 1 if lap else top, -1
            while (low := max(low, int(levels.searchsorted(self._gap, "right")) - 1)) < high:
                if self._left <= 0 or low >= top:
                    return
                level = min(low + stride - 1, (low + high - 1) // 2)
                radius = levels[level] if level >= 0 else -1.0
                proving = small or (self._exact and lap >= 3)
                try:
                    found, step = self._attempt(
                        rules, pairs, near, radius, None if proving else moves
                    )
                except Contradiction:
                    top = high = level
                    yield Step(bound=radius if exact else math.inf)
                    continue
                if found is None:
                    high = level
                    yield step
                else:
                    low, stride = level + 1, 4 * stride
                    yield self._offer(items[found])._replace(moves=step.moves)
            if low >= top:
                return

    def _attempt(
        self, rules: Rules, pairs: ClosePairs, near: Floats, radius: float, moves: int | None
    ) -> tuple[Indices | None, Step]:
        """A valid selection with no two items within `radius`. `Contradiction` if there is none."""
        rules = replace(
            rules,
            conflicts=pairs.within(radius),
            exclude=np.flatnonzero(near <= radius),
        )
        # Counting items tells the search how near it is, and lets its bounds end the matter.
        wanted, counting = rules.min_size, not (rules.kinds & LINEAR or rules.sets.exact.any())
        if counting:
            rules = replace(rules, min_size=0, max_size=None)
        problem = assembled(
            PairObjective.from_matrix(np.ones(rules.count)), rules, range(rules.count)
        )
        settings, seed = self.search.settings, int(self._random.integers(2**62))
        method = "exact" if moves is None else "tabu" if settings.method == "tabu" else "auto"
        most = min(moves or math.inf, self._left if moves or settings.iterations else math.inf)
        try:
            result = subsearch(
                problem,
                method=method,
                iterations=int(max(1, most)) if most < math.inf else None,
                target=float(wanted),
                floor=float(wanted),
                seed=seed,
                threads=settings.threads,
                expired=self.search.run.late,
            )
        except NoSolutionError:
            return None, self._spent(
                self.move_work * (moves or 0) + _PAIR_WORK * len(rules.conflicts.columns)
            )
        step = self._spent(
            self.move_work * result.moves + _PAIR_WORK * len(rules.conflicts.columns) + 5e5
        )
        if result.value >= wanted:
            return np.asarray(result.selected[: wanted if counting else None]), step
        if result.bound < wanted:
            raise Contradiction
        return None, step

    def _spent(self, work: float) -> Step:
        """Work of every kind counts as moves."""
        moves = int(min(work / self.move_work, self._left))
        self._left -= moves
        return Step(moves, work=work)

    def _offer(self, selected: Indices) -> Step:
        include, distances = self._rules.include, self._distances
        picks, gap = np.setdiff1d(selected, include), math.inf
        if len(picks) > 1:
            gap = self._spread.value(picks)
        if len(picks) and len(include):
            gap = min(gap, float(distances.nearest(picks, include)[0].min()))
        if gap > self._gap:
            self._picks, self._gap = picks, gap
        return Step(0, self._picks, self._gap)
