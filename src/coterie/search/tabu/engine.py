"""The tabu search as an engine: several streams with different parameters."""

import math
from functools import partial

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._jit.buffers import unpack
from coterie._runtime.runner import Steps
from coterie._runtime.schedule import Schedule
from coterie._runtime.settling import while_unsettled
from coterie._runtime.streams import Stream, StreamPlan, moves_per_step, stream_seed
from coterie.problem.features import FeaturePairs
from coterie.problem.rules import LINEAR
from coterie.search.adjacency import size_row
from coterie.search.annealing.engine import Annealing
from coterie.search.context import Search
from coterie.search.engine import BASIC_RULES, Engine
from coterie.search.layout import sample_model, sample_rows, side_rows
from coterie.search.model import Model, SideRows, flip_work
from coterie.search.tabu.kernels.loads import new_loads
from coterie.search.tabu.kernels.selection import new_selection
from coterie.search.tabu.kernels.state import new_state
from coterie.search.tabu.kernels.tabu import advance
from coterie.search.tabu.parameters import WITH_ROWS, TabuParameters, parameters_for

_DEFAULT_WORK = 1e9
_MOST_BESIDE_ANNEALING = 3000


class TabuStream(Stream):
    def __init__(
        self,
        model: Model,
        parameters: TabuParameters,
        seed: int,
        start: Indices | None,
        step: int,
        rows: SideRows | None = None,
    ) -> None:
        self._model, self._selection = model, new_selection(model)
        self._parameters, self._state = parameters, new_state(model, seed, start)
        self.step, self.shared = step, model
        self._loads = rows and new_loads(model, rows, parameters.growth, start)

    def advance(self, moves: int, target: float) -> int:
        return advance(
            self._model, self._selection, self._state, self._parameters, self._loads, moves, target
        )

    @property
    def best_value(self) -> float:
        return float(self._selection.totals["best"])

    def best_items(self) -> Indices:
        return unpack(self._selection.best)


class Tabu(Engine):
    keeps = BASIC_RULES | LINEAR
    default_moves: int

    @classmethod
    def suits(cls, search: Search) -> bool:
        return not isinstance(search.pairs.pairs, FeaturePairs)

    @classmethod
    def joins(cls, search: Search) -> bool:
        """Its moves scan every item, which is too slow beside the annealer's on large problems."""
        count = len(search.free)
        return count <= _MOST_BESIDE_ANNEALING or not Annealing.leads(search)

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
        self._rows = side_rows(search.problem.rules, search.free, *size_row(search.problem.rules))
        if self._rows:
            self.move_work += (
                400
                + 50 * len(self._rows.costs) / max(1, len(model.items))
                + 2 * len(self._rows.lower)
            )
        # The budget grows with the cube of the size, up to about two seconds' worth.
        affordable = max(int(_DEFAULT_WORK / self.move_work), 3 * self._longest)
        self.default_moves = min(max(len(model.items) ** 3 // 50, 2000), affordable)

    def steps(self, moves: int | None) -> Steps:
        plans, patient = self._plans(), self.search.settings.patient
        steps = Schedule(plans, self.search.run, None if patient else moves).steps()
        return while_unsettled(steps, len(plans), self.default_moves) if patient else steps

    def _plans(self) -> list[StreamPlan]:
        """Every other stream begins at the best answer so far, in case that is a trap.

        Where growing from one item may miss a dense core, one begins at the greedy selection.
        """
        search, rows = self.search, self._rows
        load_kernel(rows is not None)
        model, settings, start = search.model, search.settings, search.settings.start
        if start is None and search.has_greedy and search.incumbent.value > model.base:
            start = search.incumbent.items
        mix, step = WITH_ROWS if rows else parameters_for(model), moves_per_step(self.move_work)
        # Every stream builds a selection of its own. Where that takes long, two must do.
        mix = mix if self._longest * self.move_work < _DEFAULT_WORK / 20 else mix[:2]
        # Without conflicts the streams differ little, and changing them early only costs time.
        first = 1000 + 2 * self._longest + (0 if model.conflicts.any else 10 * len(model.items))
        greedy = settings.method == "auto" and not model.conflicts.any

        def build(k: int) -> TabuStream:
            begin = None if k % 2 else start
            if (rows and begin is None and not k % 2) or (greedy and k == min(3, len(mix) - 1)):
                begin = search.greedy.items
            if begin is not None:
                begin = np.intersect1d(begin, model.items, assume_unique=True)
            return TabuStream(model, mix[k], stream_seed(settings.seed, k), begin, step, rows)

        return [StreamPlan(partial(build, k), first, step) for k in range(len(mix))]


@loader
def load_kernel(with_rows: bool) -> None:
    rows = sample_rows() if with_rows else None
    TabuStream(sample_model(), TabuParameters(1, 1), 0, None, 1, rows).advance(1, math.inf)
