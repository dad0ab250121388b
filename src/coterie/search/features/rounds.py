"""One round of the search: a task for a thread or a worker, which depends on its seed alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices
from coterie._jit import loader
from coterie._runtime.runner import Step
from coterie.problem.features import FeaturePairs
from coterie.search.features import anchors, beam, scan, shortlist
from coterie.search.features.indexed import IndexedProblem
from coterie.search.solver import subsearch


class Round(NamedTuple):
    selected: Indices
    seed: int
    moves: int
    seconds: float


@dataclass(frozen=True, eq=False)
class RoundSolver:
    indexed: IndexedProblem
    core: Indices
    """The items of most merit, which are on every shortlist."""
    expired: scan.Late = bool
    """Whether the whole search is over; on another machine, that is not known."""

    def __call__(self, task: Round) -> Step:
        """Move away from a selection by looking at all items, and search the shortlist there."""
        indexed, selected = self.indexed, task.selected
        random = np.random.default_rng(task.seed)
        load_kernels(indexed.pairs.vectors.dtype)
        deadline = clock.now() + task.seconds

        def late() -> bool:
            return clock.now() >= deadline or self.expired()

        if late():
            return Step(0, selected)
        try:
            if indexed.pairs.scale < 0:
                start, suggested = beam.rebuild(indexed, selected, random, late)
                return self.refine(start, suggested, task.moves, random, late)
            size = len(indexed.movable(selected)) or indexed.rules.largest_size
            fresh = anchors.restart(indexed, self.core, size, random, late)
        except scan.OutOfTime:
            return Step(0, selected)
        # A coherent selection drifts as it improves, so its shortlist is drawn up twice.
        start = fresh if indexed.rules.allows(fresh) else selected
        first = self.refine(start, fresh, task.moves // 2, random, late)
        assert first.items is not None
        second = self.refine(first.items, selected, task.moves - task.moves // 2, random, late)
        return second._replace(moves=first.moves + second.moves)

    def refine(
        self,
        selected: Indices,
        suggested: Indices,
        moves: int,
        random: np.random.Generator,
        late: scan.Late,
    ) -> Step:
        """Tabu search on the shortlist around a valid selection."""
        if not moves or late():
            return Step(0, selected)
        indexed, most = self.indexed, shortlist.MOST_FREED
        # Chance picks half, or the same few items of a large selection would be tried forever.
        freed = shortlist.weakest(indexed, selected, most // 2)
        others = random.permutation(np.setdiff1d(indexed.movable(selected), freed))
        freed = np.append(freed, others[: most // 2])
        suggested = np.append(self.core, random.permutation(np.unique(suggested))[: 2 * most])
        small = shortlist.around(indexed, selected, freed, suggested)
        seed, start = int(random.integers(2**62)), small.narrowed(selected)
        result = subsearch(
            small.problem, method="tabu", iterations=moves, seed=seed, start=start, expired=late
        )
        # Budgets with too many digits are rounded on a shortlist.
        found = small.widened(result.selected)
        valid = not indexed.rules.rounded or indexed.rules.allows(found)
        return Step(result.moves, found if valid else selected)


@loader
def load_kernels(precision: np.dtype[np.floating]) -> None:
    ones = np.ones((1, 1))
    pairs = FeaturePairs.checked(ones.astype(precision), 1.0)
    scan.best_companions(pairs, ones[0], ones, np.zeros(1, np.int64), 1, bool)
    scan.products(ones, ones)
