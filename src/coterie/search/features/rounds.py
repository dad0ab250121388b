"""One round of the search: a task for a thread or a worker, which depends on its seed alone."""

import threading
import time
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices
from coterie._jit import announcing_compilation
from coterie.problem.features import FeaturePairs
from coterie.search import plans
from coterie.search.driver import Search
from coterie.search.features import anchors, beam, scan, shortlist
from coterie.search.features.catalogue import Catalogue
from coterie.search.methods import Settings
from coterie.search.result import uninterrupted


class Round(NamedTuple):
    selected: Indices
    seed: int
    moves: int
    seconds: float


class Found(NamedTuple):
    """A valid selection, and the moves that were made in finding it."""

    selected: Indices
    moves: int


@dataclass(frozen=True, eq=False)
class Explorer:
    catalogue: Catalogue
    core: Indices
    """The items of most merit, which are on every shortlist."""
    halt: threading.Event | None = None

    def __call__(self, task: Round) -> Found:
        """Move away from a selection by looking at all items, and search the shortlist there."""
        catalogue, selected = self.catalogue, task.selected
        random = np.random.default_rng(task.seed)
        load_kernels(catalogue.pairs.vectors.dtype)
        deadline = time.perf_counter() + task.seconds

        def late() -> bool:
            return time.perf_counter() >= deadline or bool(self.halt and self.halt.is_set())

        if late():
            return Found(selected, 0)
        try:
            if catalogue.pairs.scale < 0:
                start, suggested = beam.rebuild(catalogue, selected, random, late)
                return self.refine(start, suggested, task.moves, random, late)
            size = len(catalogue.movable(selected)) or catalogue.rules.largest_size
            fresh = anchors.restart(catalogue, self.core, size, random, late)
        except scan.OutOfTime:
            return Found(selected, 0)
        # A coherent selection drifts as it improves, so its shortlist is drawn up twice.
        start = fresh if catalogue.is_valid(fresh) else selected
        start, made = self.refine(start, fresh, task.moves // 2, random, late)
        end, more = self.refine(start, selected, task.moves - task.moves // 2, random, late)
        return Found(end, made + more)

    def refine(
        self,
        selected: Indices,
        suggested: Indices,
        moves: int,
        random: np.random.Generator,
        late: scan.Late,
    ) -> Found:
        """Tabu search on the shortlist around a valid selection."""
        if not moves or late():
            return Found(selected, 0)
        catalogue, most = self.catalogue, shortlist.MOST_FREED
        # Chance picks half, or the same few items of a large selection would be tried forever.
        freed = shortlist.weakest(catalogue, selected, most // 2)
        others = random.permutation(np.setdiff1d(catalogue.movable(selected), freed))
        freed = np.append(freed, others[: most // 2])
        suggested = np.append(self.core, random.permutation(np.unique(suggested))[: 2 * most])
        small = shortlist.around(catalogue, selected, freed, suggested)
        seed, start = int(random.integers(2**62)), small.narrowed(selected)
        settings = Settings(
            "tabu", iterations=moves, seed=seed, start=start, callback=lambda _: late(), quiet=True
        )
        result = uninterrupted(Search(small.problem, settings).run())
        return Found(small.widened(result.selected), result.moves)


@cache
def load_kernels(precision: np.dtype[np.floating]) -> None:
    """Compile or load the kernels by running them once, before any clock starts."""
    plans.load_kernels(False)
    with announcing_compilation():
        ones = np.ones((1, 1))
        pairs = FeaturePairs.checked(ones.astype(precision), 1.0)
        scan.best_companions(pairs, ones[0], ones, np.zeros(1, np.int64), 1, bool)
        scan.products(ones, ones)
