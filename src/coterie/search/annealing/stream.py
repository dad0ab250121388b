"""Anneals that grow longer, one after another, whose outcomes are merged into one selection."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from coterie._base.arrays import Indices, Mask, aligned_zeros
from coterie._jit import loader
from coterie._jit.buffers import new_record
from coterie._jit.simd import REPLICAS
from coterie._runtime.streams import Stream
from coterie.problem.rules import Rules
from coterie.problem.weights import PairObjective
from coterie.search.adjacency import Adjacency, adjacency
from coterie.search.annealing.kernels import NOW, Replicas, cross, sweep
from coterie.search.annealing.scaling import ScaledProblem, scaled_problem
from coterie.search.greedy.construction import repaired

_FIRST_SWEEPS, _GROWTH = 12, 3
_HOT, _COLD = 0.35, 0.17
"""The first temperature, over the mean slope at a local optimum; and the last, over the first."""

_WIDEST, _NARROWING, _NARROWEST = 1.0, 0.6, 0.1
"""The logarithm of the range of the replicas' temperatures, and how it shrinks with each anneal."""

_QUENCH = (1.0, 1.0, 1.0)
_STIFFENING = (1.5, 2.0, 3.0, 5.0, 8.0, 16.0, 32.0, 100.0, 1000.0)
"""The rows' stiffness in each sweep at zero temperature, without rows and with them."""

_MERGE_SWEEPS = 4
"""A merge counts as the moves of so many sweeps; on a large problem, up to five times that."""

_FREE_MOVES = 10**5

_PATIENCE, _PROGRESS, _LONGEST = 3, 1e-3, 5
"""Anneals without gain that end a patient stream; the share of the value that an anneal must add
for it to go on past its budget; and how many budgets it may then take."""


class Annealer(Stream):
    """Each anneal cools all replicas, quenches them, and merges them into the best selection.

    The replicas run at different temperatures, and the next anneal centres on those that did best.
    The last anneal that fits stretches over all that is left: seconds under a time limit, and else
    the `budget` of moves. A `patient` stream ends when longer anneals stop paying.
    """

    shared: ScaledProblem

    def __init__(
        self, shared: ScaledProblem, seed: int, step: int, budget: float, patient: bool
    ) -> None:
        self.shared, self.step, self._budget, self._patient = shared, step, budget, patient
        self._most, land = _LONGEST * budget, shared.land
        self._count = count = len(land.scores)
        self._merge_moves = int(_MERGE_SWEEPS * count * (1 + 4 * count / (count + 3e5)))
        rows, conflicts = len(land.lower), len(land.conflicts.columns) > 0
        cached = conflicts and (rows > 0 or len(land.weights) > 0)
        self._replicas = Replicas(
            bits=np.zeros(count, np.uint16),
            worth=aligned_zeros((REPLICAS * count * cached,), np.float32),
            loads=aligned_zeros((REPLICAS * rows,), np.float32),
            prices=aligned_zeros((REPLICAS * rows,), np.float32),
            heat=np.ones(REPLICAS, np.float32),
            trail=np.empty(17 * count if len(land.kicks) else 0, np.int64),
            values=np.zeros(REPLICAS),
            slopes=np.zeros(count),
            now=new_record(NOW, seed, 0, 0, 0, 0, 1, 0),
        )
        self._elite, self._value = shared.start.copy(), shared.start_value
        self._hot, self._spread, self._sweeps = 0.0, _WIDEST, _FIRST_SWEEPS / _GROWTH
        self._tasks = deque[Callable[[], None]]([partial(self._sweeps_at, 1.0, 4, 0.25)])
        """What to do when the pending moves are made. Unlike a generator, this can be pickled."""
        self._plan_quench(_QUENCH)
        self._tasks.append(self._calibrate)
        self._made = self._pending = self._owed = self._idle = 0
        self._span: tuple[float, float] | None = None
        """For a timed anneal, the seconds that were left at its start and should be at its end."""
        self._marks = [math.inf, math.inf]
        """What was left when the last anneal began, and when it had cooled."""
        self._before = -math.inf

    def advance(self, moves: int, target: float) -> int:
        made = 0
        while made < moves and self._value < target and not self.finished:
            if self._span:
                self._follow_clock(*self._span)
            if self._owed:
                done = min(self._owed, moves - made)
                self._owed -= done
            elif self._pending:
                done = min(self._pending, moves - made)
                sweep(self.shared.land, self._replicas, done)
                self._pending -= done
            else:
                done = 0
                self._tasks.popleft()()
            made, self._made = made + done, self._made + done
        return made

    @property
    def best_value(self) -> float:
        return self._value

    def best_items(self) -> Indices:
        return np.flatnonzero(self._elite)

    def _left(self) -> float:
        return self.seconds_left if self._budget == math.inf else self._budget - self._made

    def _sweeps_at(self, temperature: float, sweeps: int, cooling: float = 0.0) -> None:
        now = self._replicas.now
        now["temperature"], now["cooling"], now["measuring"] = temperature, cooling, 0
        self._pending = sweeps * self._count - int(now["item"])

    def _plan_quench(self, stiffnesses: Sequence[float]) -> None:
        self._tasks += [partial(self._quench, factor) for factor in stiffnesses]
        self._tasks.append(partial(self._quench, stiffnesses[-1], measuring=True))

    def _quench(self, stiffness: float, *, measuring: bool = False) -> None:
        self._sweeps_at(0.0, 1)
        now, self._replicas.values[:] = self._replicas.now, 0
        now["stiffness"], now["measuring"] = stiffness, measuring

    def _calibrate(self) -> None:
        slopes = np.abs(self._replicas.slopes)
        slopes = slopes[slopes > 1e-6]
        typical = float(np.minimum(slopes, 3 * np.median(slopes)).mean()) if len(slopes) else 1.0
        self._hot = _HOT * typical
        self._anneal()

    def _anneal(self) -> None:
        """Plan the next anneal."""
        left, (began, cooled) = self._left(), self._marks
        self._sweeps *= _GROWTH
        self._replicas.heat[:] = np.exp(self._spread * np.linspace(-1, 1, REPLICAS))
        self._replicas.now["stiffness"] = 1.0
        reserve = max(1.5 * (cooled - left), 0.02 * left) if began < math.inf else 0.0
        last = began < math.inf and (began - cooled) * _GROWTH * (1 + _GROWTH) > left - reserve
        if last and self._budget == math.inf and left > reserve:
            self._span = left, reserve
        elif last and left > reserve + _FIRST_SWEEPS * self._count:
            self._sweeps = (left - reserve) / self._count
        sweeps = int(min(self._sweeps, 1e12))
        self._sweeps_at(self._hot, 10**9 if self._span else sweeps, 0.0)
        self._replicas.now["cooling"] = 0 if self._span else self._hot * (1 - _COLD) / sweeps
        self._marks, self._before = [left, left], self._value
        self._tasks.append(self._cooled)
        self._plan_quench(_STIFFENING if len(self.shared.land.lower) else _QUENCH)
        self._tasks.append(self._rank)

    def _follow_clock(self, start: float, end: float) -> None:
        progress = (start - self.seconds_left) / (start - end)
        self._replicas.now["temperature"] = self._hot * (1 - (1 - _COLD) * min(progress, 1))
        if progress >= 1:
            self._span, self._pending = None, 0

    def _cooled(self) -> None:
        self._marks[1] = self._left()

    def _rank(self) -> None:
        """Merge the best replicas first, and move the temperatures towards theirs."""
        land, replicas = self.shared.land, self._replicas
        loads = replicas.loads.reshape(-1, REPLICAS)
        excess = np.maximum(np.maximum(loads - land.upper[:, None], land.lower[:, None] - loads), 0)
        order = np.argsort(self._hot / _HOT * excess.sum(axis=0) - replicas.values, kind="stable")
        if np.ptp(replicas.values) > 0:
            self._hot *= float(np.exp(np.log(replicas.heat[order[:4]]).mean()))
        self._spread = max(_NARROWING * self._spread, _NARROWEST)
        # Merging must not take much longer than annealing did.
        order = order[: max(1, int((self._sweeps * self._count + _FREE_MOVES) / self._merge_moves))]
        self._tasks += [*(partial(self._merge, k) for k in order.tolist()), self._review]

    def _merge(self, replica: int) -> None:
        problem, chosen = (
            self.shared.problem,
            (self._replicas.bits >> replica & 1).astype(bool),
        )
        if len(problem.lower):
            found = repaired(problem, np.flatnonzero(chosen))
            if found.items is not None and found.value > self._value:
                self._elite[:], self._value = False, found.value
                self._elite[found.items] = True
        else:
            self._value += crossed(problem, self._elite, chosen)
        self._owed = self._merge_moves

    def _review(self) -> None:
        """A patient stream ends once nothing improves, or at its budget unless much still does."""
        gain = self._value - self._before if self._value > -math.inf else math.inf
        self._idle = 0 if gain > 1e-9 * abs(self._value) or gain == math.inf else self._idle + 1
        values = self._replicas.values
        agreed = 2 * np.isclose(values, values.max(), rtol=1e-6).sum() >= REPLICAS
        if self._patient and self._made > 0.9 * self._budget:
            rising = self._value > -math.inf and gain > _PROGRESS * abs(self._value)
            self.finished = not rising or self._made > self._most
            self._budget = _GROWTH * self._made
        self.finished |= self._patient and self._idle >= (1 if agreed else _PATIENCE)
        self._tasks.append(self._anneal)


def crossed(problem: Adjacency, elite: Mask, other: Mask) -> float:
    """Merge `other` into `elite`, where no row binds, and return the gain."""
    stack = np.empty(len(elite), np.int32)
    gain = cross(problem, elite, other, elite ^ other, stack)
    if not len(problem.conflicts.columns):
        # Both sides of a cut are worth the same, so replicas may agree on opposite sides.
        gain += cross(problem, elite, ~other, elite ^ ~other, stack)
    return gain


@loader
def load_kernels() -> None:
    problem = adjacency(PairObjective.from_matrix(np.ones(2)), Rules.none(2), expand=False)
    Annealer(
        scaled_problem(problem, np.zeros(2, bool), 0.0, kicking=False), 0, 1, math.inf, False
    ).advance(100, math.inf)
