"""A problem as a binary linear program, and one run of HiGHS on it."""

import math
import threading
from collections import deque
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Floats, Indices, Rows, positions_of
from coterie._runtime.runner import Step
from coterie.problem.rules import Inequalities, Rules
from coterie.search.adjacency import size_row
from coterie.search.presolve import Contradiction

_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 0.05
"""HiGHS reads its clock only now and then. So long past its limit, it is left to end by itself."""

_LARGEST_SCORE = 2.0**20
"""HiGHS's tolerances are absolute, about 1e-6. Scaled to this, they are one part in 10^12."""

_TOLERANCE, _TOLERANCE_AN_ITEM = 1e-6, 1e-7
_NEGLIGIBLE = 1e-9
"""With fractional scores, an answer is proved if HiGHS can have missed only this share of it."""

_DWARFING = 1e3
_MOST_REJECTIONS = 20


class Effort(NamedTuple):
    seconds: float = math.inf
    checks: float = math.inf
    """How often HiGHS may ask whether to go on. Unlike seconds, that is reproducible."""


class Program:
    """Maximise the `scores` of `free` and included items, under the rules and `more` rows."""

    def __init__(
        self, scores: Floats, rules: Rules, free: Indices, more: Sequence[Inequalities] = ()
    ) -> None:
        self._scores, self._rules, self._free, self._more = scores, rules, free, more
        sets, pairs = rules.sets, rules.conflict_pairs
        edges = Rows(2 * np.arange(len(pairs) + 1), pairs.ravel().astype(np.int32))
        blocks = [
            Inequalities.counting(sets.members, np.where(sets.exact, 1, -np.inf), 1),
            Inequalities.counting(edges, -np.inf, 1),
            *(rules.linear, *size_row(rules), *more),
        ]
        self._positions = positions_of(free, rules.count)
        self._rows = Inequalities.stacked(blocks).restricted(
            self._positions, rules.mask(rules.include)
        )
        self._base = float(scores[rules.include].sum())
        self._whole = bool((scores == np.rint(scores)).all())
        self._aim_at(_clipped(scores[free]))
        self.finished = False
        """Whether the last run has proved its answer best."""

    def _aim_at(self, scores: Floats) -> None:
        """Give HiGHS these scores for the free items. `_margin` is how far off it may then be."""
        largest = float(np.abs(scores).max(initial=0.0)) or 1.0
        natural = self._whole and largest <= _LARGEST_SCORE
        self._scale = 1.0 if natural else 2.0 ** math.floor(math.log2(_LARGEST_SCORE / largest))
        self._aim = scores
        self._margin = (_TOLERANCE + _TOLERANCE_AN_ITEM * len(scores)) / self._scale

    def _trusts(self, value: float) -> bool:
        """Whether HiGHS's tolerances are too fine to hide an answer better than `value`."""
        if self._whole:
            return self._margin < 0.5
        sizes = np.abs(self._aim[self._aim != 0])
        typical = float(np.median(sizes)) if len(sizes) else math.inf
        return self._margin <= _NEGLIGIBLE * max(abs(value), typical)

    def steps(self, effort: Effort, start: Indices | None = None) -> Generator[Step, None, None]:
        """Valid answers as they are found, and then a bound. `Contradiction` if there is none."""
        if not len(self._free):
            if not self._allows(self._rules.include):
                raise Contradiction
            self.finished = True
            yield Step(0, self._rules.include, self._base, self._base)
            return
        until = clock.now() + effort.seconds
        for _ in range(_MOST_REJECTIONS):
            run = _Run(self._model(start), effort._replace(seconds=max(until - clock.now(), 1e-3)))
            try:
                for chosen in run.answers():
                    yield Step() if chosen is None else self._step(chosen)
            finally:
                run.cancelled = True
            if run.infeasible:
                raise Contradiction
            last = Step() if run.best is None else self._step(run.best)
            own = self._scores[self._free]
            clipped = run.best is not None and (self._aim != own)[run.best].any()
            valid = last.items is not None
            self.finished = run.optimal and valid and not clipped and self._trusts(last.value)
            yield last._replace(bound=last.value if self.finished else self._bound(run.bound))
            if not run.optimal or run.best is None or (valid and not clipped):
                return
            if clipped:
                self._aim_at(own)
                continue
            # Its answer keeps the rules only within its tolerance. Forbid just that one.
            other = Inequalities.different_from(run.best, len(self._free), 1)
            self._rows = Inequalities.stacked([self._rows, other])

    def without_hopeless(self, value: float) -> Indices:
        """The free items that a selection worth `value` could hold, by their reduced costs."""
        highs, rows = self._model(None, relaxed=True), self._rows
        highs.run()
        if highs.getModelStatus().name != "kOptimal":
            return self._free
        # Any prices give a valid bound, so HiGHS's tolerances cannot make this wrong.
        prices = -np.array(highs.getSolution().row_dual) * self._shrinkage() / self._scale
        limits = np.where(prices > 0, rows.upper, rows.lower)
        prices[np.isinf(limits)] = limits[np.isinf(limits)] = 0
        charges = rows.costs * prices[rows.members.owners()]
        gains = self._scores[self._free] - np.bincount(
            rows.members.columns, charges, len(self._free)
        )
        terms = np.concatenate([[self._base], prices * limits, np.maximum(gains, 0)])
        bound = float(terms.sum() + 1e-9 * np.abs(terms).sum())
        return np.compress(bound + np.minimum(gains, 0) >= value, self._free)

    def _shrinkage(self) -> Floats:
        """Whole-number rows help HiGHS, but not those so large that its tolerances mean nothing."""
        largest = np.ones(len(self._rows.lower))
        np.maximum.at(largest, self._rows.members.owners(), np.abs(self._rows.costs))
        return np.exp2(-np.maximum(0, np.ceil(np.log2(largest / _LARGEST_SCORE))))

    def _step(self, chosen: Indices) -> Step:
        selected = np.append(self._free[chosen], self._rules.include)
        value = float(self._scores[selected].sum())
        return Step(0, selected, value) if self._allows(selected) else Step()

    def _allows(self, selected: Indices) -> bool:
        chosen = self._rules.mask(selected)
        loads = [(rows, rows.loads(chosen)) for rows in self._more]
        more = all(((rows.lower <= own) & (own <= rows.upper)).all() for rows, own in loads)
        return more and self._rules.allows(selected)

    def _bound(self, scaled: float) -> float:
        bound = self._base + (scaled + _NEGLIGIBLE * abs(scaled)) / self._scale + self._margin
        return math.floor(bound) if self._whole and math.isfinite(bound) else bound

    def _model(self, start: Indices | None, *, relaxed: bool = False) -> Any:
        with clock.paused():
            import highspy

        (members, costs, lower, upper), count = self._rows, len(self._free)
        highs, shrink = highspy.Highs(), self._shrinkage()
        options: dict[str, object] = {
            "output_flag": False,
            "threads": 1,
            "mip_rel_gap": 0.0,
            "mip_abs_gap": 0.0,
        }
        # Presolving pays by merging conflicts into cliques, and our own first answers are better.
        options["presolve"] = "on" if "conflicts" in self._rules.kinds else "off"
        options["mip_heuristic_run_feasibility_jump"] = False
        for name, value in options.items():
            highs.setOptionValue(name, value)
        highs.passModel(
            *(count, len(lower), len(costs), int(highspy.MatrixFormat.kRowwise)),
            *(int(highspy.ObjSense.kMinimize), 0.0, -self._scale * self._aim),
            *(np.zeros(count), np.ones(count), lower * shrink, upper * shrink),
            *(members.starts.astype(np.int32), members.columns, costs * shrink[members.owners()]),
            np.full(count, not relaxed, np.int32),
        )
        if start is not None:
            values = self._rules.mask(start)[self._free].astype(np.float64)
            highs.setSolution(count, np.arange(count, dtype=np.int32), values)
        return highs


def _clipped(scores: Floats) -> Floats:
    """Penalties that dwarf all smaller scores are cut to twice their sum. No value falls by it."""
    sizes = np.sort(np.abs(scores[scores != 0]))
    sums = np.cumsum(sizes)
    jumps = np.flatnonzero(
        sizes[1:] > np.maximum(_DWARFING * sums[:-1], _LARGEST_SCORE * sizes[:1])
    )
    return np.maximum(scores, -2 * sums[jumps[-1]]) if len(jumps) else scores


class _Run:
    """HiGHS on a thread of its own, so that the caller can heed the clock and Ctrl-C."""

    def __init__(self, highs: Any, effort: Effort) -> None:
        self._highs, self._effort, self._checks = highs, effort, 0
        self._found = deque[Indices]()
        self.cancelled = self.optimal = self.infeasible = False
        self.best: Indices | None = None
        self.bound = math.inf
        highs.setOptionValue("time_limit", effort.seconds)
        highs.cbMipInterrupt.subscribe(self._check)
        highs.cbMipImprovingSolution.subscribe(self._keep)

    def answers(self) -> Generator[Indices | None, None, None]:
        """Each improvement, and None every few milliseconds."""
        thread, highs = threading.Thread(target=self._highs.run, name="coterie-highs"), self._highs
        until, running = clock.now() + self._effort.seconds + _PATIENCE_SECONDS, True
        thread.start()
        while running or self._found:
            thread.join(_POLL_SECONDS)
            running = thread.is_alive()
            while self._found:
                yield self._found.popleft()
            if running and clock.now() > until:
                return
            if running:
                yield None
        status, solution = highs.getModelStatus().name, highs.getSolution()
        self.optimal, self.infeasible = status == "kOptimal", status == "kInfeasible"
        if solution.value_valid:
            self.best = np.flatnonzero(np.array(solution.col_value) > 0.5)
        if status in ("kOptimal", "kTimeLimit", "kInterrupt"):
            self.bound = min(self.bound, -highs.getInfo().mip_dual_bound)

    def _check(self, event: Any) -> None:
        self._checks += 1
        self.bound = min(self.bound, -event.data_out.mip_dual_bound)
        if self.cancelled or self._checks > self._effort.checks:
            event.interrupt()

    def _keep(self, event: Any) -> None:
        self._found.append(np.flatnonzero(np.asarray(event.data_out.mip_solution) > 0.5))


def costs_of(rules: Rules, count: int) -> tuple[float, float]:
    """The rough nanoseconds of HiGHS's first look at `count` free items, and of each later check.

    Measured on independent sets, knapsacks and assignments; they may be off by a factor of three.
    """
    sets, linear = rules.sets.members, rules.linear.members
    rows = len(sets.starts) + len(linear.starts) + len(rules.conflicts.columns) / 2
    entries = count + len(sets.columns) + len(linear.columns) + len(rules.conflicts.columns)
    longest = count if size_row(rules) else int(linear.lengths().max(initial=0))
    check = 3e5 + 1200 * entries + 1000 * rows**1.4
    return 1e7 + 3 * check + 3 * longest**2, check
