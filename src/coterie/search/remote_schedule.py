"""The slices of a `Schedule`, run by an executor's workers. Their outcomes are the same."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import NamedTuple

from coterie._runtime import Pool, Ticket
from coterie.search.schedule import Outcome, Plan, Schedule, run_slice
from coterie.search.streams import Stream

_MOST_ROUNDS = 32
"""So many slices a task last up to half a second, against some milliseconds to send it."""

_SLICE_SECONDS = 0.016
_NOTHING = Outcome(0, None, -math.inf, False)


class Leg(NamedTuple):
    """Some slices of one stream. The stream goes out and comes back, so a worker's loss is none."""

    stream: Stream
    slices: list[int]
    target: float


def run_leg(leg: Leg) -> tuple[Stream, list[Outcome]]:
    outcomes = [run_slice(leg.stream, moves, leg.target, lambda: False) for moves in leg.slices]
    return leg.stream, outcomes


class RemoteSchedule(Schedule):
    """Each stream has one leg out at a time. Legs grow longer, and near a deadline shorter."""

    def __init__(self, plan: Plan, target: float, deadline: float, executor: Executor) -> None:
        super().__init__(plan, target, deadline, 1)
        self._crew = Pool(run_leg, executor=executor, shared=[self._streams[0].shared])
        self._unread = _NOTHING

    def outcomes(self) -> Iterator[Outcome]:
        slices = self._slices()
        # The first slice runs here, so that there is an answer however busy the workers are.
        yield self._run(*next(slices), True)
        if self._deadline < math.inf:
            yield from self._until_workers_are_ready(slices)
        rounds, turns = 1, list(islice(slices, self._plan.streams))
        tickets = {index: self._send(index, turns) for index in dict(turns)}
        while turns:
            rounds = min(2 * rounds, self._affordable_rounds())
            coming = list(islice(slices, rounds * self._plan.streams))
            done = {}
            for index in dict(turns):
                if (outcomes := self._receive(index, tickets[index])) is None:
                    yield _NOTHING
                    return
                done[index], tickets[index] = iter(outcomes), self._send(index, coming)
            for index, moves in turns:
                if outcome := next(done[index], None):
                    self._unread = self._unread._replace(moves=self._unread.moves - outcome.moves)
                yield outcome or self._run(index, moves, False)
            turns = coming

    def halt(self) -> None:
        super().halt()
        self._crew.close()

    def remainder(self) -> Outcome:
        return self._unread

    def _until_workers_are_ready(self, slices: Iterator[tuple[int, int]]) -> Iterator[Outcome]:
        """Search here while the workers start or compile, so that it costs none of the time."""
        trials = min(self._plan.streams, max(1, self._crew.slots))
        for ticket in [
            self._crew.submit(Leg(self._plan.stream(0), [1], math.inf)) for _ in range(trials)
        ]:
            while not self._crew.wait(ticket, 0.0) and (turn := next(slices, None)):
                yield self._run(*turn, False)

    def _send(self, index: int, turns: list[tuple[int, int]]) -> Ticket | None:
        """None for a stream that has no turn, or cannot travel."""
        if index not in self._streams:
            self._streams[index] = self._plan.stream(index)
        stream, slices = self._streams[index], [moves for k, moves in turns if k == index]
        if stream.shared is None or not slices:
            return None
        return self._crew.submit(Leg(stream, slices, self._target))

    def _receive(self, index: int, ticket: Ticket | None) -> list[Outcome] | None:
        """The outcomes of a stream's leg; None if the deadline comes first."""
        if ticket is None:
            return []
        if not self._crew.wait(ticket, self._deadline):
            return None
        self._streams[index], outcomes = self._crew.outcome(ticket)
        best = max([self._unread, *outcomes], key=lambda outcome: outcome.value)
        moves = self._unread.moves + sum(outcome.moves for outcome in outcomes)
        self._unread = best._replace(moves=moves)
        return outcomes

    def _affordable_rounds(self) -> int:
        """Legs that are still out at the deadline are lost, so take a third of the time left."""
        round_seconds = _SLICE_SECONDS * max(1, self._plan.streams / max(1, self._crew.slots))
        left = self._deadline - time.perf_counter()
        return max(1, int(min(_MOST_ROUNDS, left / 3 / round_seconds)))
