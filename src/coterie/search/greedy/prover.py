"""When the greedy selections are made. A time limit never returns less than they do."""

from coterie._runtime.runner import Step, Steps
from coterie.search.context import Search
from coterie.search.engine import DelayedProver

_ENTRY_WORK, _LEAST_WORK = 30, 3e5
_DELAY = 20
"""The tabu search often ends within this many times their cost, so they wait until then."""


class Greedy(DelayedProver):
    def __init__(self, search: Search) -> None:
        super().__init__(search, _DELAY * (_LEAST_WORK + _ENTRY_WORK * search.entries))
        search.run.at_stop(self._at_deadline)

    def closing(self) -> Steps:
        if not self._too_brief:
            yield from self.search.first_answers()

    def _at_deadline(self) -> Step | None:
        late = not self.search.has_greedy and self.search.run.seconds_left() <= 0
        return self.search.greedy if late else None
