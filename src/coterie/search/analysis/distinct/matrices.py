"""The next answer: the heuristic proposes it, and branch and bound may prove it."""

import math
from collections.abc import Generator

from coterie._runtime.runner import Runner, Step, Steps
from coterie.problem.rules import Inequalities
from coterie.search.analysis.distinct.diversify import Diversifier
from coterie.search.context import Search
from coterie.search.engine import TINY
from coterie.search.exact.engine import HIGHEST_PRICE, SMALL
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import Avoided
from coterie.search.highs.program import Effort, Program
from coterie.search.highs.prover import Highs
from coterie.search.presolve import Contradiction

_HIGHS_CHECKS = 1000
_PATIENCE, _SMALL_PATIENCE = 2e8, 1e9
"""The work that `auto` gives to the proof of one answer."""


class MatrixRunnersUp:
    def __init__(self, search: Search, count: int) -> None:
        self._search, self._settings, self._model = search, search.settings, search.model
        self._diversifier = Diversifier(search, count)
        self.exhausted = False
        """Whether the latest steps have ruled out everything that they did not report."""

    def steps(self, run: Runner, avoided: Avoided, provable: bool) -> Generator[Step, None, None]:
        """Seek what is far enough from `avoided`. `provable`: the last answer was proved."""
        method, count = self._settings.method, len(self._model.items)
        if avoided.selections and method != "tabu" and provable and Highs.supports(self._search):
            yield from self._by_highs(run, avoided)
            if self.exhausted:
                return
        if not avoided.selections:
            if method == "auto" and count <= SMALL:
                yield from self._prove(run, avoided)
            return
        if count > TINY or method == "tabu":
            proving = method == "exact" or (method == "auto" and (provable or count <= SMALL))
            timed = not proving and self._settings.iterations is None and run.deadline < math.inf
            yield from self._diversifier.steps(avoided, run, endless=timed)
            if run.found and not proving:
                return
        yield from self._prove(run, avoided)

    def _by_highs(self, run: Runner, avoided: Avoided) -> Steps:
        search, count = self._search, len(self._search.problem)
        far = [
            Inequalities.different_from(answer, count, avoided.difference)
            for answer in avoided.selections
        ]
        program = Program(search.pairs.scores, search.problem.rules, search.free, far)
        known = self._diversifier.remembered(avoided)
        if known.items is not None:
            yield known
            hopeful = program.without_hopeless(known.value)
            program = Program(search.pairs.scores, search.problem.rules, hopeful, far)
        checks = (
            math.inf
            if self._settings.method == "exact" and not self._settings.iterations
            else _HIGHS_CHECKS
        )
        try:
            yield from program.steps(Effort(0.7 * run.seconds_left(), checks), known.items)
        except Contradiction:
            self.exhausted = True

    def _prove(self, run: Runner, avoided: Avoided) -> Steps:
        exact = self._settings.method == "exact"
        proof = Proof(self._search, avoided, run, counted=exact)
        if exact or proof.price <= HIGHEST_PRICE:
            patience = _SMALL_PATIENCE if len(self._model.items) <= SMALL else _PATIENCE
            proof.allowance = math.inf if exact else patience
        for step in proof.steps(self._settings.iterations if exact else None):
            self.exhausted = proof.finished
            yield step
