"""Tabu search as a stream."""

from coterie._base.arrays import Indices
from coterie._jit.buffers import unpack
from coterie.search.kernels.selection import new_selection
from coterie.search.kernels.tabu import advance
from coterie.search.kernels.walk import new_walk
from coterie.search.model import Model
from coterie.search.streams import Stream, flip_nanoseconds, moves_per_step
from coterie.search.styles import Style

_DEFAULT_NANOSECONDS = 2e9


class TabuStream(Stream):
    def __init__(self, model: Model, style: Style, seed: int, start: Indices | None = None) -> None:
        self._model, self._selection = model, new_selection(model)
        self._style, self._walk = style, new_walk(model, seed, start)
        self.step, self.shared = moves_per_step(move_nanoseconds(model)), model

    def advance(self, moves: int, target: float) -> int:
        return advance(self._model, self._selection, self._walk, self._style, moves, target)

    @property
    def best_value(self) -> float:
        return float(self._selection.totals["best"])

    def best_items(self) -> Indices:
        return unpack(self._selection.best)


def default_iterations(model: Model) -> int:
    """Moves that grow with the cube of the size, up to about two seconds' worth."""
    affordable = max(int(_DEFAULT_NANOSECONDS / move_nanoseconds(model)), 3 * _longest(model))
    return min(max(len(model.items) ** 3 // 50, 2000), affordable)


def first_slice(model: Model) -> int:
    """Enough moves for a stream to build a selection and improve it before the next one starts."""
    # Without conflicts the styles differ little, and changing streams early only costs time.
    return 1000 + 2 * _longest(model) + (0 if model.conflicts.any else 10 * len(model.items))


def useful_streams(model: Model, styles: int) -> int:
    """Every stream builds a selection of its own. Where that takes long, two must do."""
    return styles if _longest(model) * move_nanoseconds(model) < _DEFAULT_NANOSECONDS / 20 else 2


def _longest(model: Model) -> int:
    """A limit on the size of a selection."""
    if model.conflicts.clique:
        return min(model.max_size, 1 + int(model.conflicts.compatible.lengths().max(initial=0)))
    return model.max_size


def move_nanoseconds(model: Model) -> float:
    scan = 0.25 if model.conflicts.clique else 0.5
    return 400 + flip_nanoseconds(model) + scan * len(model.gain)
