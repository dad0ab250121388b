"""One cooling of a split, and the repair of a random one."""

from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Indices, components, sample
from coterie._runtime.streams import moves_per_step
from coterie.search.teams import kernels
from coterie.search.teams.model import TRIALS, Model, empty_state, is_tabulated

STAGES = 48
"""The temperature is set anew at least so often in a cooling."""

_HOT, _COLD, _COLD_SWAPS, _FROZEN = 0.35, 0.03, 0.01, 5e-4
"""Losses accepted per turn that offers one: at the start, after `_COOL`, and at the end."""
_COOL = 0.85
_LATE, _QUENCH, _PARTING = 0.5, 0.97, 0.3
"""Shares of a cooling: before teams may merge, before pure descent, and between `_connected`s."""
_FEEDBACK = 0.25
_REPAIR_TEMPERATURES = [0, 0.1, 0.11, 1], [0.05, 0.05, 0.3, 0.1]
"""Against the share of the moves made. Most rules need no more than descent."""
_FILLINGS, _FEW = 100, 200


class Cooling:
    """The share of losses accepted steers the temperature, so no scale of weights matters."""

    def __init__(self, model: Model, labels: Indices, seed: int, temperature: float) -> None:
        self._model, self.state = model, empty_state(model, seed)
        self._parts = model.free and not len(model.dense) and not has_floors(model)
        self.progress, self.warmth = 0.0, temperature
        """How far it is, from 0 to 1; and an early temperature, at which the next may start."""
        self.state.now["temperature"], self.state.now["penalty"] = temperature, 1e3 * temperature
        kernels.place(model, self.state, labels)

    def advance(self, moves: int, progress: float) -> int:
        """Make up to `moves` at one temperature, and then be at `progress`."""
        model, state, now = self._model, self.state, self.state.now
        now["offered"] = now["taken"] = 0
        now["late"] = self.progress > _LATE
        made = kernels.advance(model, state, moves)
        if now["stuck"] == kernels.PATIENCE:
            kernels.place(model, state, state.valid.copy())
        elif progress >= 1:
            kernels.place(model, state, state.labels.copy())
        elif self._parts and int(progress / _PARTING) > int(self.progress / _PARTING):
            kernels.place(model, state, _connected(model, state.labels))
        rates = np.log([_HOT, _COLD_SWAPS if model.swaps else _COLD, _FROZEN])
        wanted = np.exp(np.interp(progress, [0, _COOL, 1], rates)) * now["offered"]
        ratio = min(max((wanted + 1) / (now["taken"] + 1), 1 / 16), 16)
        now["temperature"] *= ratio**_FEEDBACK if progress < _QUENCH else 0
        self.progress = progress
        if progress < 0.15:
            self.warmth = 1.5 * float(now["temperature"])
        return made


def has_floors(model: Model) -> bool:
    """Whether a team needs more than just any one unit."""
    return bool(model.min_size.max() > 1 or model.required)


def is_tangled(model: Model) -> bool:
    """Whether there may be valid splits that no chain of valid moves and swaps joins.

    Among many units that costs little, since some way round is nearly always open.
    """
    ruled = len(model.lower) or len(model.apart.columns) or model.sizes.max() > 1
    return bool(
        (model.swaps and ruled and len(model.sizes) <= _FEW) or (model.free and has_floors(model))
    )


def _connected(model: Model, labels: Indices) -> Indices:
    """Parts of a team with no positive weight between them become teams, which loses nothing."""
    first, second = model.partners.owners(), model.partners.columns
    inside = labels[first] == labels[second]
    return components(len(labels), first[inside], second[inside])


def first_temperature(model: Model) -> float:
    weights = sample(model.dense if len(model.dense) else model.sparse.values)
    return float(np.abs(weights[weights != 0]).mean()) if weights.any() else 1.0


def move_work(model: Model) -> float:
    """The rough nanoseconds of one turn."""
    count = len(model.sizes)
    degree, attributes = (len(each.values) / count for each in (model.sparse, model.attributes))
    rules = (len(model.quotas.values) + len(model.apart.columns)) / count
    trial = 6 + 10 * attributes + 2 * rules + (1 if is_tabulated(model) else 5) * degree
    return (
        30
        + trial * (TRIALS * model.swaps + min(TRIALS, len(model.min_size)))
        + len(model.dense) / 4
    )


def repairs(
    model: Model, teams: int, sweeps: int, random: np.random.Generator
) -> Iterator[Indices | None]:
    """Deal the units of a `rules_model` to so many teams, and anneal the violations away.

    None comes every few milliseconds, and last a valid split if one is found.
    """
    state = empty_state(model, int(random.integers(2**62)))
    kernels.place(model, state, _dealt(model, teams, random))
    now, moves, made = state.now, sweeps * len(model.sizes), 0
    now["repairing"] = now["penalty"] = 1
    stage = min(-(-moves // STAGES), moves_per_step(2 * move_work(model)))
    while now["violation"] and made < moves:
        now["temperature"] = np.interp(made / moves, *_REPAIR_TEMPERATURES)
        made += kernels.advance(model, state, stage)
        yield None
    if not now["violation"]:
        yield state.labels


def crowded(model: Model, random: np.random.Generator) -> Model:
    """The model with the sizes that hold the most pairs, or nearly, as its least sizes.

    Where weights are positive, large teams draw units from small ones, and annealing cannot undo
    which teams came to be large. So those fill first whose further seats add the most pairs.
    """
    least, most = model.min_size, np.minimum(model.max_size, model.sizes.sum())
    spare, best = model.sizes.sum() - least.sum(), least
    for noise in np.linspace(0, 1, _FILLINGS):
        order = np.argsort(noise * random.normal(0, 1 + most - least) - least - most)
        room, sizes = (most - least)[order], least.copy()
        sizes[order] += np.clip(spare - (room.cumsum() - room), 0, room)
        best = sizes if sizes @ sizes > best @ best else best
    return model._replace(min_size=best)


def _dealt(model: Model, teams: int, random: np.random.Generator) -> Indices:
    """Like cards, large units first and then by their quotas, to teams that have room."""
    count, (starts, columns) = len(model.sizes), model.quotas.rows
    kinds = np.where(starts[1:] > starts[:-1], np.append(columns, 0)[starts[:-1]], -1)
    order = np.lexsort((random.random(count), kinds, -model.sizes))
    least = np.minimum(model.min_size[:teams], count)
    room = np.minimum(model.max_size[:teams], least + count // teams + 1).clip(least)
    if room.sum() < count:
        room = np.minimum(model.max_size[:teams], count)
    seats = np.arange(teams).repeat(room)
    ranks = np.arange(len(seats)) - (room.cumsum() - room)[seats]
    # The seats that a team must fill come first, spread evenly through the deal.
    turns = np.where(ranks < least[seats], (ranks + 0.5) / least[seats].clip(1), 1 + ranks)
    labels = np.zeros(count, np.int64)
    labels[order] = np.resize(seats[np.argsort(turns, kind="stable")], count)
    return labels
