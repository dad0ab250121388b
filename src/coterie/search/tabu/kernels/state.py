"""What a tabu stream remembers besides its selection: bans, ages, planned moves and chance."""

from typing import Any, NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats, Indices
from coterie._jit import bitsets, inline
from coterie._jit.buffers import new_bits, new_floats, new_record
from coterie._jit.simd import natural
from coterie.search.model import Model

_SLOTS = 256

_NOW = np.dtype(
    [
        ("random", "i8"),
        ("moves", "i8"),
        ("planned", "i8"),
        ("perturbations", "i8"),
        ("idle", "i8"),  # Moves since the least shortfall and the peak below were reached.
        ("shortfall", "i8"),
        ("peak", "f8"),
        ("elite", "f8"),
    ]
)


class TabuState(NamedTuple):
    banned: Bits
    due: Indices
    """A timing wheel: per move to come, the first item whose ban then ends, or -1."""
    behind: Indices
    """The next item whose ban ends at the same move, or -1."""
    used: Floats
    """When each item was last added."""
    plan: Indices
    """A stack of items to force in or out. ``~item`` does so without a ban."""
    elite: Bits
    candidates: Bits
    now: Any


def new_state(model: Model, seed: int, start: Indices | None = None) -> TabuState:
    """A state that begins with the items `start`, or else with a restart."""
    count = len(model.gain)
    bits, lists = new_bits(count, 3), np.empty(_SLOTS + 3 * count, np.int64)
    due, behind, plan = lists[:_SLOTS], lists[_SLOTS : _SLOTS + count], lists[_SLOTS + count :]
    due.fill(-1)
    now = new_record(_NOW, seed, 0, 0, -1, 2**62, count, -np.inf, -np.inf)
    if start is not None:
        plan[: len(start)] = ~start
        now["planned"], now["perturbations"], now["idle"] = len(start), 0, 0
    used = new_floats(count)
    return TabuState(bits[0], due, behind, used, plan, bits[1], bits[2], now)


@inline
def ban(state: TabuState, item: int, moves: int) -> None:
    if moves > 0 and not bitsets.has(state.banned, item):
        slot = state.now.moves + min(moves + 1, _SLOTS - 1) & _SLOTS - 1
        state.behind[natural(item)], state.due[slot] = state.due[slot], item
        bitsets.put(state.banned, item, True)


@inline
def tick(state: TabuState) -> None:
    """Count a move, and lift the bans that end with it."""
    state.now.moves += 1
    slot = state.now.moves & _SLOTS - 1
    item, state.due[slot] = state.due[slot], -1
    while item >= 0:
        bitsets.put(state.banned, item, False)
        item = state.behind[item]


@inline
def lift_bans(state: TabuState) -> None:
    bitsets.fill(state.due, -1)
    bitsets.fill(state.banned, 0)


@inline
def push(state: TabuState, item: int) -> None:
    state.plan[state.now.planned] = item
    state.now.planned += 1
