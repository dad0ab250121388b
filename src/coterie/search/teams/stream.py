"""A stream of coolings: short ones first, for an early answer, and then one of all that is left."""

import math

import numpy as np

from coterie._base.arrays import Indices
from coterie._runtime.streams import Stream, moves_per_step
from coterie.search.teams.annealing import STAGES, Cooling, first_temperature, move_work, repairs
from coterie.search.teams.model import Model

_FIRST_SWEEPS, _GROWTH, _REPAIR_SWEEPS = 50, 4, 100
_LONGEST = 30
"""Past so many sweeps for each unit, another cooling is worth more than a longer one."""

_PILOTS, _PILOTS_SHARE = 24, 0.4
"""Under tangled rules, up to so many short coolings take up to this share of the moves."""

_SHORTEST_STAGE = 32

_LAST_FROM = 0.1
"""A cooling that would take this share of what is left takes it all."""


class Coolings(Stream):
    def __init__(
        self,
        model: Model,
        start: Indices,
        redeal: tuple[Model, range] | None,
        moves: float,
        seed: list[int],
    ) -> None:
        """With `redeal`, the rules alone and some numbers of teams, short coolings start afresh.

        That is for tangled rules, under which a cooling may never get far from its start.
        """
        self._model, self._redeal, self._left = model, redeal, moves
        self._random, self._work = np.random.default_rng(seed), move_work(model)
        self._best, self._value = start, -math.inf
        self._cooling: Cooling | None = None
        self._length, self._last = _FIRST_SWEEPS * len(start) // _GROWTH, False
        self._seconds, self._coolings, self._pilots = math.inf, 0, 0
        self.step = moves_per_step(self._work)

    def advance(self, moves: int, target: float) -> int:
        made = 0
        while made < moves and self._value < target:
            if self._cooling is None or self._cooling.progress >= 1:
                self._cooling = self._next_cooling()
            cooling, state = self._cooling, self._cooling.state
            count = min(moves - made, max(self._length // STAGES, _SHORTEST_STAGE))
            count = cooling.advance(count, self._progress(cooling.progress, count))
            made, self._left = made + count, self._left - count
            if (value := float(state.now["best_value"])) > self._value:
                self._best, self._value = state.best.copy(), value
        return made

    @property
    def best_value(self) -> float:
        return self._value

    def best_items(self) -> Indices:
        return self._best

    def _progress(self, before: float, moves: int) -> float:
        """By moves or by the clock, whichever runs out first."""
        timed = 1 - self.seconds_left / self._seconds if self._seconds < math.inf else 0.0
        if self._last and self._left == math.inf:
            return max(before, timed)
        return max(before + moves / self._length, timed)

    def _next_cooling(self) -> Cooling:
        self._coolings += 1
        self._plan()
        start = self._best
        if self._redeal and self._cooling and not self._last:
            bare, numbers = self._redeal
            teams = self._next_number(numbers)
            *_, dealt = repairs(bare, teams, _REPAIR_SWEEPS, self._random)
            start = start if dealt is None else dealt
        warmth = self._cooling.warmth if self._cooling else first_temperature(self._model)
        return Cooling(self._model, start, int(self._random.integers(2**62)), warmth)

    def _next_number(self, numbers: range) -> int:
        """Of teams: the fewest; then any, few oftener than many; then about the best so far."""
        if 2 * self._coolings < self._pilots or self._coolings == 2:
            return numbers[
                int((len(numbers) + 1) ** (self._random.random() * (self._coolings > 2))) - 1
            ]
        near = round(self._random.normal(best := len(set(self._best.tolist())), 1 + best / 50))
        return min(max(near, numbers[0]), numbers[-1])

    def _plan(self) -> None:
        """How long the next cooling is, and whether it is the last."""
        count, self._seconds = len(self._best), max(self.seconds_left, 1e-9)
        longest = _LONGEST * count * max(count, 20)
        affordable = min(self._left, 1e9 * self._seconds / self._work)
        if self._redeal and self._coolings == 2:
            share = _PILOTS_SHARE * min(affordable, _PILOTS * longest)
            self._pilots = int(min(_PILOTS, share / (_REPAIR_SWEEPS * count)))
            self._length = int(share / self._pilots) if self._pilots else self._length
        if 1 < self._coolings <= 1 + self._pilots:
            self._last = False
            return
        self._length = min(_GROWTH * self._length, longest)
        ending = _LAST_FROM * affordable < self._length and affordable < 2 * longest
        self._last = ending and not self._last  # A few moves may be left over after the last.
        if self._last:
            self._length = max(1, int(affordable if self._left == math.inf else self._left))
