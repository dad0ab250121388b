"""The tabu search as an engine: eight streams with different parameters."""

import math
from functools import partial

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._jit.buffers import unpack
from coterie._runtime.runner import Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.streams import Stream, StreamPlan, moves_per_step, stream_seed
from coterie.problem.features import FeaturePairs
from coterie.search.engine import Engine, Search
from coterie.search.model import Model, flip_work
from coterie.search.presolve import sample_model
from coterie.search.tabu.kernels.selection import new_selection
from coterie.search.tabu.kernels.state import new_state
from coterie.search.tabu.kernels.tabu import advance
from coterie.search.tabu.parameters import TabuParameters, parameters_for

_DEFAULT_WORK = 1e9


class TabuStream(Stream):
    def __init__(
        self, model: Model, parameters: TabuParameters, seed: int, start: Indices | None, step: int
    ) -> None:
        self._model, self._selection = model, new_selection(model)
        self._parameters, self._state = parameters, new_state(model, seed, start)
        self.step, self.shared = step, model

    def advance(self, moves: int, target: float) -> int:
        return advance(self._model, self._selection, self._state, self._parameters, moves, target)

    @property
    def best_value(self) -> float:
        return float(self._selection.totals["best"])

    def best_items(self) -> Indices:
        return unpack(self._selection.best)


class Tabu(Engine):
    default_moves: int

    @classmethod
    def suits(cls, search: Search) -> bool:
        return not isinstance(search.pairs.pairs, FeaturePairs)

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        model = search.model
        self._longest = model.max_size
        """A limit on the size of a selection."""
        if model.conflicts.clique:
            degrees = model.conflicts.compatible.lengths()
            self._longest = min(model.max_size, 1 + int(degrees.max(initial=0)))
        scan = 0.125 if model.conflicts.clique else 0.25
        self.move_work = 200 + flip_work(model) + scan * len(model.gain)
        # The budget grows with the cube of the size, up to about two seconds' worth.
        affordable = max(int(_DEFAULT_WORK / self.move_work), 3 * self._longest)
        self.default_moves = min(max(len(model.items) ** 3 // 50, 2000), affordable)

    def steps(self, moves: int | None) -> Steps:
        return Schedule(self.plans(), self.search.run, moves).steps()

    def plans(self) -> list[StreamPlan]:
        """Every other stream begins at the caller's start, in case that is a trap."""
        load_kernel()
        model, settings = self.search.model, self.search.settings
        start = settings.start
        if start is not None:
            start = np.intersect1d(start, model.items, assume_unique=True)
        mix, step = parameters_for(model), moves_per_step(self.move_work)
        # Every stream builds a selection of its own. Where that takes long, two must do.
        mix = mix if self._longest * self.move_work < _DEFAULT_WORK / 20 else mix[:2]
        # Without conflicts the streams differ little, and changing them early only costs time.
        first = 1000 + 2 * self._longest + (0 if model.conflicts.any else 10 * len(model.items))

        def build(k: int) -> TabuStream:
            seed = stream_seed(settings.seed, k)
            return TabuStream(model, mix[k], seed, None if k % 2 else start, step)

        return [StreamPlan(partial(build, k), first, step) for k in range(len(mix))]


@loader
def load_kernel() -> None:
    TabuStream(sample_model(), TabuParameters(1, 1), 0, None, 1).advance(1, math.inf)
