"""Which search a problem of many embeddings gets."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie.errors import InputError
from coterie.problem import Problem
from coterie.problem.arrays import Indices
from coterie.problem.features import FeaturePairs
from coterie.problem.weights import DensePairs, Weights
from coterie.search.driver import Search
from coterie.search.features import shortlist
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.driver import FeatureSearch
from coterie.search.features.exchanges import best_exchange
from coterie.search.features.picks import Choice
from coterie.search.methods import ParticleFilter, Settings
from coterie.search.result import Result

MOST_TABULATED = 8192
"""The methods that need a matrix get one up to this size, where it takes half a GiB."""


def search_features(problem: Problem, pairs: FeaturePairs, settings: Settings) -> Result:
    needs_matrix = settings.method not in ("auto", "tabu")
    if needs_matrix and len(problem) <= MOST_TABULATED:
        weights = Weights.from_parts(problem._weights.scores, DensePairs.from_features(pairs))
        return Search(Problem._assemble(weights, problem._rules, problem.names), settings).run()
    if isinstance(settings.method, ParticleFilter):
        raise InputError(
            f"method: the particle filter takes up to {MOST_TABULATED:,} embeddings, "
            f'found {len(problem):,}; "auto" takes any number'
        )
    return FeatureSearch(problem, pairs, settings).run()


class Neighbourhood(NamedTuple):
    """A dense problem around one answer to a large one, in which to seek others."""

    whole: Problem
    near: shortlist.Shortlist

    @property
    def problem(self) -> Problem:
        return self.near.problem

    def narrowed(self, selected: Indices) -> Indices:
        return self.near.narrowed(selected)

    def lifted(self, result: Result, bound: float) -> Result:
        """A result of `problem` as one of the large problem, where it proves nothing."""
        selected = self.near.widened(result.selected)
        for violation in self.whole.violations(selected):
            raise RuntimeError(f"Coterie has a fault: its answer breaks a rule: {violation}")
        value = self.whole.value(selected)
        return replace(
            result,
            selected=selected,
            names=[self.whole.names[item] for item in selected.tolist()],
            value=value,
            status="feasible",
            bound=max(bound, value),
            stop_reason="iterations" if result.stop_reason == "proved" else result.stop_reason,
            history=result.history + np.array([0.0, value - result.value]),
        )


def neighbourhood(
    problem: Problem, pairs: FeaturePairs, selected: Indices, spare: int
) -> Neighbourhood:
    """The items of an answer, the best replacements for each, and `spare` more that would gain."""
    catalogue, spare = Catalogue(problem, pairs), min(spare, MOST_TABULATED // 4)
    freed = shortlist.weakest(catalogue, selected, max(spare, shortlist.MOST_FREED))
    choice = Choice.beside(catalogue, np.setdiff1d(selected, freed))
    gains = catalogue.gains(selected)[choice.items]
    more = choice.items[choice.promising(gains, 2 * spare)]
    suggested = np.append(best_exchange(catalogue, selected, bool)[1], more)
    return Neighbourhood(problem, shortlist.around(catalogue, selected, freed, suggested))
