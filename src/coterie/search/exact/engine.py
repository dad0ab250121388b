"""Branch and bound as a prover: how much effort it gets beside the engine, and when."""

import math

import numpy as np

from coterie._runtime.runner import Step, Steps
from coterie.problem.features import FeaturePairs
from coterie.problem.rules import LINEAR
from coterie.search.annealing.engine import Annealing
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, TINY, Prover
from coterie.search.exact.decomposition import suits_decomposition
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import MOST_ITEMS, Avoided, Tree
from coterie.search.layout import side_rows
from coterie.search.presolve import Contradiction

SMALL = 40
"""With so few, a proof usually takes some milliseconds, and a call with no limit waits for it."""

HIGHEST_PRICE = 3e7
"""`auto` builds no tree that costs more: that of about 2,200 items."""

_SMALL_IF_UNCONSTRAINED, _WORTH_AN_ATTEMPT = 32, 300
_TINY_WORK, _SMALL_WORK, _LEAST_ATTEMPT, _LONGEST_ATTEMPT = 2e7, 2e7, 1.1e5, 6e6
_FEW_MOVES = 4000
"""A call with no more moves is over before it could pay for a tree, ..."""

_QUICK, _QUICK_MOVES = 13, 1000
"""... unless so few items are left that the tree takes less time than so many moves."""

_SHORT_CALL_WORK = 2.5e7
"""A shorter budget of moves may be one of thousands, and is not spent on probing."""

_PROBING_SHARE, _PROBE_WORK, _IDLE_SHARE = 1 / 32, 2e6, 1 / 256
_EXACT_SHARE, _LATE_EXACT_SHARE = 4.0, 32.0


_LAST_RESORT_STEPS = 50


class BranchAndBound(Prover):
    """Under "exact" it gets most of the effort. Under "auto" it probes until a proof is near."""

    keeps, proves = BASIC_RULES | LINEAR, True

    @classmethod
    def suits(cls, search: Search) -> bool:
        if isinstance(search.pairs.pairs, FeaturePairs):
            return False
        if search.settings.method != "exact" and Annealing.leads(search):
            return False
        clique = search.problem.rules.kinds & (LINEAR | {"compatible"}) == {"compatible"}
        return len(search.free) <= MOST_ITEMS or (clique and suits_decomposition(search.model))

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        settings, count = search.settings, len(search.free)
        moves, self._exact = settings.engine_moves(search.default_moves), settings.method == "exact"
        self._proof = Proof(search, Avoided(), search.run, counted=self._exact)
        self._nodes: int | None = None
        self._opening, self._closing = _TINY_WORK if count <= TINY else 0.0, 0.0
        self._ahead = 0.0
        """The work that the engine is still expected to do."""
        self._earning, self._done = True, 0.0
        iterations, seconds = settings.iterations, settings.time_limit
        if self._exact:
            self._nodes = iterations and iterations - max(1, iterations // 4)
            self._ahead, self._closing = (search.default_moves or 0) * search.move_work, math.inf
        elif self._proof.price > HIGHEST_PRICE:
            self._earning = False
        elif iterations is not None and iterations <= _FEW_MOVES:
            tabu_is_quicker = count > _QUICK or iterations <= min(2 << count, _QUICK_MOVES)
            self._earning, self._opening = False, 0.0 if tabu_is_quicker else self._opening
        else:
            work = min(moves or math.inf, 1e18) * search.move_work
            self._ahead = min(work, 1e9 * (seconds or math.inf))
            self._earning = seconds is not None or not iterations or work >= _SHORT_CALL_WORK

    def opening(self) -> Steps:
        return self._prove(self._opening)

    def turn(self, step: Step) -> Steps:
        proof, self._ahead = self._proof, self._ahead - step.work
        self._done += step.work
        if self._exact:
            share = _EXACT_SHARE if self._ahead > 0 else _LATE_EXACT_SHARE
        elif 2 * proof.work_left < self._ahead:
            share = 1.0
        else:
            share = _PROBING_SHARE if proof.allowance < proof.price + _PROBE_WORK else _IDLE_SHARE
        return self._prove(share * step.work * self._earning)

    def closing(self) -> Steps:
        return self._prove(
            self._last_effort() if self._earning and self.search.settings.patient else self._closing
        )

    def _last_effort(self) -> float:
        """Without conflicts or a tight size bounds are weakest, so fewer items are waited for."""
        model, count = self.search.model, len(self.search.free)
        unconstrained = not model.conflicts.any and 3 * model.max_size > count
        if count <= (_SMALL_IF_UNCONSTRAINED if unconstrained else SMALL):
            return _SMALL_WORK
        attempt = min(max(self._done / 10, _LEAST_ATTEMPT), _LONGEST_ATTEMPT)
        return self._proof.price + attempt if count <= _WORTH_AN_ATTEMPT else 0.0

    def _prove(self, work: float) -> Steps:
        if work:
            self._proof.allowance += work
            yield from self._proof.steps(self._nodes)
            if self._proof.finished and not self.search.run.found:
                raise Contradiction


class Feasibility(Prover):
    """While no valid selection is known, a tree looks for one, or proves that there is none."""

    keeps = BASIC_RULES | LINEAR
    _tree: Tree | None = None
    _held = Step()

    @classmethod
    def suits(cls, search: Search) -> bool:
        if search.run.found or isinstance(search.pairs.pairs, FeaturePairs):
            return False
        return search.settings.method != "auto" or not Annealing.leads(search)

    def turn(self, step: Step) -> Steps:
        if not self.search.run.found:
            self._seek()
            # The particle filter is judged on its own answers, for as long as it may find one.
            yield Step() if self.search.settings.method == "particle-filter" else self._held

    def closing(self) -> Steps:
        for _ in range(_LAST_RESORT_STEPS):
            if not self.search.run.found:
                self._seek()
                yield self._held

    def _seek(self) -> None:
        problem, run = self.search.problem, self.search.run
        if self._tree is None:
            self._tree = Tree.counting(
                self.search.model, side_rows(problem.rules, self.search.free)
            )
            run.at_stop(lambda: None if run.found else self._held)
        if self._tree.seek():
            selected = np.append(self._tree.best_items(), problem.rules.include)
            self._held = Step(0, selected, problem.objective.value(selected))
        elif self._tree.finished:
            raise Contradiction
