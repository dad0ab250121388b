"""Tabu search as a stream."""

import math

from coterie.problem.arrays import Indices
from coterie.search.kernels.selection import new_selection
from coterie.search.kernels.tabu import advance
from coterie.search.kernels.walk import new_walk
from coterie.search.model import DENSE, Model
from coterie.search.streams import SelectionStream, moves_per_step
from coterie.search.styles import Style

_DEFAULT_NANOSECONDS = 2e9


class TabuStream(SelectionStream):
    def __init__(self, model: Model, style: Style, seed: int, start: Indices | None = None) -> None:
        # Covering a set must outweigh any exchange of items. A power of two adds no rounding.
        bonus = math.ldexp(2.0, math.frexp(model.swing)[1]) if len(model.needy) else 0.0
        super().__init__(model, new_selection(model, bonus))
        self._style, self._walk = style, new_walk(model, seed, start)
        self.step = moves_per_step(_move_nanoseconds(model))

    def advance(self, moves: int, target: float) -> int:
        return advance(self._model, self._selection, self._walk, self._style, moves, target)


def default_iterations(model: Model) -> int:
    """Moves that grow with the square of the size, up to about two seconds' worth."""
    count = len(model.items)
    affordable = max(int(_DEFAULT_NANOSECONDS / _move_nanoseconds(model)), 2 * _longest(model))
    return min(max(2 * count**2, 2000), affordable)


def first_slice(model: Model) -> int:
    """Enough moves for a stream to build a selection and improve it before the next one starts."""
    return 1000 + 2 * _longest(model)


def _longest(model: Model) -> int:
    """A limit on the size of a selection."""
    if model.conflicts.clique:
        return min(model.max_size, 1 + int(model.conflicts.compatible.lengths().max(initial=0)))
    return model.max_size


def _move_nanoseconds(model: Model) -> float:
    """A rough cost, from sizes alone, so that the course of a search never depends on a clock."""
    few_candidates = model.conflicts.clique and model.pairs.kind != DENSE
    return 400 + len(model.gain) * (0.2 if few_candidates else 0.6)
