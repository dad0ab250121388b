"""Which search a problem of many embeddings gets."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coterie.errors import InputError
from coterie.problem import Problem
from coterie.problem.arrays import Indices
from coterie.problem.features import FeaturePairs
from coterie.problem.weights import TABULATED_FEATURES
from coterie.search.driver import Search
from coterie.search.features import shortlist
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.driver import FeatureSearch
from coterie.search.features.exchanges import best_exchange
from coterie.search.features.picks import Choice
from coterie.search.features.relaxation import relax
from coterie.search.methods import ParticleFilter, Settings
from coterie.search.result import Result

_MOST_SPARE = 2048


def search_features(problem: Problem, pairs: FeaturePairs, settings: Settings) -> Result:
    if problem._weights.pairs is not pairs:
        return _tightened(Search(problem, settings).run(), Catalogue(problem, pairs))
    limit = f"takes up to {TABULATED_FEATURES:,} embeddings, found {len(problem):,}"
    if isinstance(settings.method, ParticleFilter):
        raise InputError(f'method: the particle filter {limit}; "auto" takes any number')
    if settings.method == "exact":
        logging.getLogger("coterie").warning(f"Branch and bound {limit}, so tabu runs alone.")
    return FeatureSearch(problem, pairs, settings).run()


def _tightened(result: Result, catalogue: Catalogue) -> Result:
    """The matrix does not show that diverse rows can at best cancel, which bounds far better."""
    if result.status == "optimal":
        return result
    bound = relax(catalogue, lambda: result.stop_reason != "iterations").bound
    return replace(result, bound=max(result.value, min(result.bound, bound)))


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
    catalogue, spare = Catalogue(problem, pairs), min(spare, _MOST_SPARE)
    freed = shortlist.weakest(catalogue, selected, max(spare, shortlist.MOST_FREED))
    choice = Choice.beside(catalogue, np.setdiff1d(selected, freed))
    gains = catalogue.gains(selected)[choice.items]
    more = choice.items[choice.promising(gains, 2 * spare)]
    suggested = np.append(best_exchange(catalogue, selected, bool)[1], more)
    return Neighbourhood(problem, shortlist.around(catalogue, selected, freed, suggested))
