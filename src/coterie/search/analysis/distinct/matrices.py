"""The next answer: the heuristic proposes it, and branch and bound may prove it."""

import math
from collections.abc import Generator

from coterie._runtime.runner import Runner, Step, Steps
from coterie.search.analysis.distinct.diversify import Diversifier
from coterie.search.engine import Search
from coterie.search.exact.engine import HIGHEST_PRICE, SMALL, TINY
from coterie.search.exact.proof import Proof
from coterie.search.exact.tree import Avoided

_PATIENCE, _SMALL_PATIENCE = 2e8, 1e9
"""The work that `auto` gives to the proof of one answer."""


class MatrixRunnersUp:
    def __init__(self, search: Search, count: int) -> None:
        self._settings, self._model = search.settings, search.model
        self._diversifier = Diversifier(search, count)
        self.exhausted = False
        """Whether the latest steps have ruled out everything that they did not report."""

    def steps(self, run: Runner, avoided: Avoided, provable: bool) -> Generator[Step, None, None]:
        """Seek what is far enough from `avoided`. `provable`: the last answer was proved."""
        method, count = self._settings.method, len(self._model.items)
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

    def _prove(self, run: Runner, avoided: Avoided) -> Steps:
        exact = self._settings.method == "exact"
        proof = Proof(self._model, avoided, run, counted=exact)
        if exact or proof.price <= HIGHEST_PRICE:
            patience = _SMALL_PATIENCE if len(self._model.items) <= SMALL else _PATIENCE
            proof.allowance = math.inf if exact else patience
        for step in proof.steps(self._settings.iterations if exact else None):
            self.exhausted = proof.finished
            yield step
