"""Hypothesise a matching, shortlist the pairs that fit it, solve those, and repeat."""

import itertools
import math
import time
from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from coterie._base.arrays import Floats, Indices, distinct
from coterie._runtime.limits import Limits
from coterie.matching.assignments import assignment_problem
from coterie.matching.graphs.gains import Gains
from coterie.matching.graphs.isomorphism import isomorphism
from coterie.matching.graphs.relaxed import SoftMatching
from coterie.search.solver import solve_step

_WHOLE_ENTRIES, _SHORTLIST_ENTRIES, _LONGEST_SHORTLIST = 1_500_000, 200_000, 4
_DEFAULT_NANOSECONDS, _MOST_HYPOTHESES, _CONFIRMATIONS = 1.5e9, 40, 3
_PROJECTIONS, _MOST_ROUNDS, _REFITS = 8, 6, 3
_ROUNDING = 1e-9


class GraphSearch:
    """Holds the best (k, 2) `pairs` so far, which always include the pinned ones."""

    def __init__(self, gains: Gains, pinned: Indices, limits: Limits) -> None:
        self._pinned, self._random = pinned, np.random.default_rng(limits.seed)
        self._threads = limits.threads
        self._deadline = time.perf_counter() + (limits.time_limit or math.inf)
        self.gains, self.pairs, self._value = gains, pinned, gains.of_matching(pinned)
        self._shape = gains.source.size, gains.target.size

    def among(self, candidates: Indices) -> None:
        self._offer(self._solve(candidates, self.pairs, None, share=0.7))
        if self._refit():
            self._offer(self._solve(candidates, self.pairs, None, share=1.0))

    def everywhere(self) -> None:
        if not len(self._pinned) and (same := isomorphism(self.gains, self._random)) is not None:
            self._offer(same)
        if self._perfect():
            return
        everything = np.indices(self._shape).reshape(2, -1).T
        small = self.gains.entries(everything) <= _WHOLE_ENTRIES
        self._try_hypotheses(share=0.7 if small else 1.0)
        if small and not self._perfect():
            self._offer(
                self._solve(everything, self.pairs, 2000 + 100 * len(everything), share=1.0)
            )
        for _ in range(_REFITS):
            if self._perfect() or not self._refit():
                break
            self._offer(self._improved(self.pairs))

    def _try_hypotheses(self, share: float) -> None:
        node_gains = self._node_gains()
        relaxation, confirmed = SoftMatching(self.gains, node_gains), 0
        count = min(max(1, int(_DEFAULT_NANOSECONDS / relaxation.work)), _MOST_HYPOTHESES)
        timed, until = self._deadline < math.inf, time.perf_counter() + share * self._left()
        for scores in itertools.islice(self._hypotheses(relaxation), None if timed else count):
            pairs, before = self._improved(self._projected(scores, node_gains)), self._value
            value = self._offer(pairs)
            confirmed = 1 if _above(value, before) else confirmed + (not _above(before, value))
            # Independent hypotheses seldom end at the same gain unless it is the best.
            settled = confirmed >= _CONFIRMATIONS and not timed
            if settled or self._perfect() or time.perf_counter() >= until:
                return

    def _hypotheses(self, relaxation: SoftMatching) -> Iterator[Floats]:
        """Soft matchings: two free ones, then some that tie a hub to a likely partner."""
        yield (logits := relaxation.logits(self._random, self._pinned, convex=True))
        yield relaxation.logits(self._random, self._pinned, convex=False)
        side = int(self._shape[0] > self._shape[1])
        degrees = (self.gains.source, self.gains.target)[side].degrees
        nodes = np.argsort(-degrees, kind="stable")[:3]
        ranked = np.argsort(-(logits.T if side else logits)[nodes], axis=1)
        for turn in itertools.count():
            rank, which = divmod(turn // 2, len(nodes))
            anchor = [nodes[which], ranked[which, rank % ranked.shape[1]]][:: -1 if side else 1]
            anchors = np.vstack([self._pinned, anchor])
            yield relaxation.logits(self._random, anchors, convex=turn % 2 == 0)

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
            if not _above(value, before) or self._left() <= 0:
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
        timed = self._deadline < math.inf
        result = solve_step(
            problem.with_rules(include=listed.searchsorted(self._pinned @ key)),
            iterations=None if timed and share else moves,
            time_limit=max(self._left() * share, 1e-3) if timed and share else None,
            target=self.gains.ceiling() * (1 - _ROUNDING),
            seed=int(self._random.integers(2**62)),
            threads=self._threads if share else 1,
            start=listed.searchsorted(start @ key),
        )
        return items[result.selected]

    def _refit(self) -> bool:
        """Fit the open tolerances to the best pairs, and say whether that changed them much."""
        old, new = self.gains, self.gains.refitted(self.pairs)
        attributes = zip(old.nodes + old.edges, new.nodes + new.edges, strict=True)
        if all(math.isclose(a.tolerance, b.tolerance, rel_tol=0.1) for a, b in attributes):
            return False
        self.gains, self._value = new, new.of_matching(self.pairs)
        return True

    def _offer(self, pairs: Indices) -> float:
        if (value := self.gains.of_matching(pairs)) > self._value:
            self.pairs, self._value = pairs, value
        return value

    def _node_gains(self) -> Floats:
        return self.gains.of_nodes(np.arange(self._shape[0])[:, None], np.arange(self._shape[1]))

    def _perfect(self) -> bool:
        return not _above(self.gains.ceiling(), self._value)

    def _left(self) -> float:
        return self._deadline - time.perf_counter()


def _above(value: float, other: float) -> bool:
    return value > other + _ROUNDING * (1 + abs(value))
