"""Hypothesise a matching, shortlist the pairs that fit it, solve those, and repeat."""

import itertools
import math
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from coterie._base.arrays import Floats, Indices, distinct
from coterie._runtime.limits import Limits
from coterie._runtime.result import StopReason
from coterie._runtime.runner import Checker, Runner, Step
from coterie.matching.assignments import assignment_problem
from coterie.matching.graphs.costs import fitted_costs
from coterie.matching.graphs.gains import Gains
from coterie.matching.graphs.isomorphism import isomorphism
from coterie.matching.graphs.relaxed import (
    ANNEALED,
    CLIMBING,
    CONVEX,
    REHEATED,
    SoftMatching,
    Stage,
)
from coterie.matching.graphs.significance import p_value
from coterie.matching.results import SIGNIFICANCE
from coterie.search.solver import solve_step

_WHOLE_ENTRIES, _SHORTLIST_ENTRIES, _LONGEST_SHORTLIST = 1_500_000, 200_000, 4
_DEFAULT_NANOSECONDS, _MOST_HYPOTHESES, _CONFIRMATIONS = 1.5e9, 40, 3
_PROJECTIONS, _MOST_ROUNDS, _REFITS = 8, 6, 3
_CONTENDER = 0.8
_ROUNDING, _LEAST_SECONDS = 1e-9, 1e-3


class GraphSearch:
    """Finds (k, 2) `pairs`, which always include the pinned ones.

    Refitting the tolerances or the costs changes `gains`, and so the meaning of a value. Each fit
    therefore has a run of its own, which starts from the best pairs of the last.
    """

    def __init__(self, gains: Gains, pinned: Indices, limits: Limits, *, fit_costs: bool) -> None:
        self._pinned, self._limits, self._fit_costs = pinned, limits, fit_costs
        self._random, self._first = np.random.default_rng(limits.seed), pinned
        self.gains, self.pairs = gains, pinned
        self._shape = gains.source.size, gains.target.size
        self._runner = self._new_runner(limits)

    def among(self, candidates: Indices) -> None:
        self._run(lambda: [self._step(self._solve(candidates, self.pairs, None, share=0.7))])
        if self._refit():
            self._run(lambda: [self._step(self._solve(candidates, self.pairs, None, share=1.0))])

    def everywhere(self) -> None:
        if self._run(self._start) in ("proved", "time"):
            return
        fitted = self.gains
        if self._fit_costs:
            fitted = replace(fitted, costs=fitted_costs(fitted, self._first))
        # Costs that were fitted to a chance matching would be too lenient to guide the search.
        trusted = self._fit_costs and p_value(fitted, self._first) <= SIGNIFICANCE
        self._adopt(fitted if trusted else self.gains)
        reason = self._run(self._explore)
        doubtful = self._fit_costs and not trusted and reason not in ("proved", "time")
        if doubtful and p_value(self.gains, self.pairs) > SIGNIFICANCE:
            # No clean part was found, so the graphs may be noisy throughout.
            self._adopt(fitted)
            reason = self._run(self._explore)
        for _ in range(_REFITS):
            if reason in ("proved", "time") or not self._refit():
                break
            reason = self._run(lambda: [self._step(self._improved(self.pairs))])

    def _run(self, search: Callable[[], Iterable[Step]]) -> StopReason:
        def steps() -> Generator[Step, None, None]:
            ceiling = self.gains.ceiling()
            yield self._step(self.pairs)._replace(
                bound=ceiling - _ROUNDING * (1 + ceiling), urgent=True
            )
            yield from search()

        if (reason := self._runner.run(steps())) == "interrupted":
            raise KeyboardInterrupt
        self.pairs = self._best()
        return reason

    def _start(self) -> Iterator[Step]:
        """An isomorphism, or else a full matching that depends little on the costs."""
        if not len(self._pinned) and (same := isomorphism(self.gains, self._random)) is not None:
            yield self._step(same)._replace(urgent=True)
        self._first = self._annealed(ANNEALED)
        yield self._step(self._first)

    def _annealed(self, stages: list[Stage], start: Indices | None = None) -> Indices:
        relaxation = SoftMatching(self.gains, self._node_gains(), self._runner.late, coarse=True)
        logits = relaxation.logits(self._random, self._pinned, stages, start)
        logits[self._pinned[:, 0], self._pinned[:, 1]] = 1e9
        return np.column_stack(linear_sum_assignment(logits, maximize=True))

    def _explore(self) -> Iterator[Step]:
        yield (step := self._step(pairs := self._improved(self._first)))
        if self._step(reheated := self._annealed(REHEATED, pairs)).value > _CONTENDER * step.value:
            yield self._step(self._improved(reheated))

        everything = np.indices(self._shape).reshape(2, -1).T
        small = self.gains.entries(everything) <= _WHOLE_ENTRIES
        yield from self._try_hypotheses(share=0.6 if small else 0.8)
        if small:
            moves = 2000 + 100 * len(everything)
            yield self._step(self._solve(everything, self._best(), moves, share=0.7))

    def _try_hypotheses(self, share: float) -> Iterator[Step]:
        node_gains, runner, timed = self._node_gains(), self._runner, self._limits.limited
        relaxation, confirmed = SoftMatching(self.gains, node_gains, runner.late, coarse=False), 1
        count = min(int(_DEFAULT_NANOSECONDS / relaxation.work), _MOST_HYPOTHESES)
        reserve = (1 - share) * runner.seconds_left() if timed else 0.0
        for scores in itertools.islice(self._hypotheses(relaxation), None if timed else count):
            before = runner.value
            yield (step := self._step(self._improved(self._projected(scores, node_gains))))
            confirmed = (
                1 if _above(step.value, before) else confirmed + (not _above(before, step.value))
            )
            # Independent hypotheses seldom end at the same gain unless it is the best.
            if runner.seconds_left() <= reserve if timed else confirmed >= _CONFIRMATIONS:
                return

    def _hypotheses(self, relaxation: SoftMatching) -> Iterator[Floats]:
        """Soft matchings: two free ones, then some that tie a hub to a likely partner."""
        yield (logits := relaxation.logits(self._random, self._pinned, CONVEX))
        yield relaxation.logits(self._random, self._pinned, CLIMBING)
        side = int(self._shape[0] > self._shape[1])
        degrees = (self.gains.source, self.gains.target)[side].degrees
        nodes = np.argsort(-degrees, kind="stable")[:3]
        ranked = np.argsort(-(logits.T if side else logits)[nodes], axis=1)
        for turn in itertools.count():
            rank, which = divmod(turn // 2, len(nodes))
            anchor = [nodes[which], ranked[which, rank % ranked.shape[1]]][:: -1 if side else 1]
            anchors = np.vstack([self._pinned, anchor])
            yield relaxation.logits(self._random, anchors, CLIMBING if turn % 2 else CONVEX)

    def _projected(self, scores: Floats, node_gains: Floats) -> Indices:
        """Round to a full matching, and move every node at once to where it gains most."""
        best, highest = self._pinned, -math.inf
        for _ in range(_PROJECTIONS):
            pairs = np.column_stack(linear_sum_assignment(scores, maximize=True))
            if not (value := self.gains.of_matching(pairs)) > highest:
                break
            best, highest = pairs, value
            scores = self.gains.given(pairs) + node_gains
        return best

    def _improved(self, pairs: Indices) -> Indices:
        value, node_gains = -math.inf, self._node_gains()
        for _ in range(_MOST_ROUNDS):
            shortlist = self._shortlist(self.gains.given(pairs) + node_gains, pairs)
            pairs, before = self._solve(shortlist, pairs, 500 + 5 * len(shortlist)), value
            value = self.gains.of_matching(pairs)
            if not _above(value, before) or self._runner.late():
                break
        return pairs

    def _shortlist(self, scores: Floats, pairs: Indices) -> Indices:
        """`pairs`, and each node's best partners, as many as keep the weights small."""
        scores += 1e-6 * self._random.random(scores.shape)
        rows, columns = self._shape
        for length in range(min(_LONGEST_SHORTLIST, rows, columns), 0, -1):
            across = np.argpartition(scores, -length, axis=1)[:, -length:]
            down = np.argpartition(scores, -length, axis=0)[-length:]
            keys = [
                across + columns * np.arange(rows)[:, None],
                down * columns + np.arange(columns),
            ]
            listed = distinct(np.concatenate([*map(np.ravel, keys), pairs @ [columns, 1]]))
            shortlist = np.column_stack(np.divmod(listed, columns))
            if self.gains.entries(shortlist) <= _SHORTLIST_ENTRIES:
                break
        return shortlist

    def _solve(
        self, candidates: Indices, start: Indices, moves: int | None, share: float | None = None
    ) -> Indices:
        """Under a time limit, a `share` of what is left takes the place of `moves`."""
        key = np.array([self._shape[1], 1])
        listed = distinct(np.concatenate([candidates @ key, self._pinned @ key]))
        items = np.column_stack(np.divmod(listed, key[0]))
        problem = assignment_problem(self.gains.weights(items), items)
        seconds = None
        if self._limits.limited and share:
            moves, seconds = None, max(self._runner.seconds_left() * share, _LEAST_SECONDS)
        result = solve_step(
            problem.with_rules(include=listed.searchsorted(self._pinned @ key)),
            iterations=moves,
            time_limit=seconds,
            target=self.gains.ceiling() * (1 - _ROUNDING),
            seed=int(self._random.integers(2**62)),
            threads=self._limits.threads if share else 1,
            start=listed.searchsorted(start @ key),
        )
        return items[result.selected]

    def _refit(self) -> bool:
        """Fit what is open to the best pairs, and say whether that changed it much."""
        old, new = self.gains, self.gains.refitted(self.pairs)
        if self._fit_costs and len(self.pairs):
            new = replace(new, costs=fitted_costs(new, self.pairs))
        attributes = zip(old.nodes + old.edges, new.nodes + new.edges, strict=True)
        if all(math.isclose(a.tolerance, b.tolerance, rel_tol=0.1) for a, b in attributes) and (
            np.allclose(old.costs[:2], new.costs[:2], rtol=0, atol=0.1)
        ):
            return False
        self._adopt(new)
        return True

    def _adopt(self, gains: Gains) -> None:
        left = max(self._runner.seconds_left(), _LEAST_SECONDS) if self._limits.limited else None
        self.gains, self._runner = gains, self._new_runner(replace(self._limits, time_limit=left))

    def _new_runner(self, limits: Limits) -> Runner:
        return Runner(Checker(lambda pairs: (pairs, self.gains.of_matching(pairs))), limits)

    def _step(self, pairs: Indices) -> Step:
        return Step(items=pairs, value=self.gains.of_matching(pairs))

    def _best(self) -> Indices:
        return np.asarray(self._runner.best()[0])

    def _node_gains(self) -> Floats:
        return self.gains.of_nodes(np.arange(self._shape[0])[:, None], np.arange(self._shape[1]))


def _above(value: float, other: float) -> bool:
    return value > other + _ROUNDING * (1 + abs(value))
