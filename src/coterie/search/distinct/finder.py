"""The next answer: the heuristic proposes it, and branch and bound may prove it."""

import math
from collections.abc import Generator, Iterator

from coterie.problem import Problem
from coterie.search.distinct.scout import Scout
from coterie.search.exact.pace import HIGHEST_PRICE, SMALL, TINY
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import Avoided
from coterie.search.incumbent import Incumbent
from coterie.search.methods import Settings
from coterie.search.presolve import build_model

_PATIENCE, _SMALL_PATIENCE = 2e8, 1e9
"""The work that `auto` gives to the proof of one answer."""


class Finder:
    def __init__(self, problem: Problem, settings: Settings, count: int, deadline: float) -> None:
        self._settings, self._deadline, self._whole = settings, deadline, problem.objective.whole
        self._model = build_model(problem)
        self._scout = Scout(problem, self._model, settings, count)
        self.exhausted = False
        """Whether the latest steps have ruled out everything that they did not offer."""

    def steps(
        self, best: Incumbent, avoided: Avoided, until: float, provable: bool
    ) -> Generator[None, None, None]:
        """Offer to `best` what is far enough. `provable` says that the last answer was proved."""
        self.exhausted = False
        return self._steps(best, avoided, until, provable)

    def _steps(
        self, best: Incumbent, avoided: Avoided, until: float, provable: bool
    ) -> Generator[None, None, None]:
        method, count = self._settings.method, len(self._model.items)
        if not avoided.selections:
            if method == "auto" and count <= SMALL:
                yield from self._prove(best, avoided, until)
            return
        if count > TINY or method == "tabu":
            proving = method == "exact" or (method == "auto" and (provable or count <= SMALL))
            timed = not proving and self._settings.iterations is None and until < math.inf
            for selected, moves in self._scout.candidates(avoided, self._deadline, endless=timed):
                best.moves += moves
                if selected is not None:
                    best.offer_selection(selected)
                yield
            if best.found and not proving:
                return
        yield from self._prove(best, avoided, self._deadline)

    def _prove(self, best: Incumbent, avoided: Avoided, deadline: float) -> Iterator[None]:
        proof = Proof(self._model, avoided, self._settings.threads, whole=self._whole)
        exact = self._settings.method == "exact"
        if exact or proof.price <= HIGHEST_PRICE:
            patience = _SMALL_PATIENCE if len(self._model.items) <= SMALL else _PATIENCE
            proof.allowance = math.inf if exact else patience
        for nodes in proof.steps(best, deadline, self._settings.iterations if exact else None):
            best.moves += nodes if exact else 0
            self.exhausted = proof.finished
            yield
