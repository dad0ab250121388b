"""Which search a problem of many embeddings gets."""

import logging

from coterie._base.errors import InputError
from coterie.problem import Problem
from coterie.problem.features import FeaturePairs
from coterie.problem.weights import TABULATED_FEATURES
from coterie.search.bounds import rebounded
from coterie.search.driver import Search
from coterie.search.features.catalogue import Catalogue
from coterie.search.features.driver import FeatureSearch
from coterie.search.features.relaxation import relax
from coterie.search.methods import ParticleFilter, Settings
from coterie.search.result import Result


def search_features(problem: Problem, pairs: FeaturePairs, settings: Settings) -> Result:
    if problem.objective.pairs is not pairs:
        return _tightened(Search(problem, settings).run(), problem, pairs)
    limit = f"takes up to {TABULATED_FEATURES:,} embeddings, found {len(problem):,}"
    if isinstance(settings.method, ParticleFilter):
        raise InputError(f'method: the particle filter {limit}; "auto" takes any number')
    if settings.method == "exact":
        logging.getLogger("coterie").warning(f'Branch and bound {limit}, so the method is "auto".')
    return FeatureSearch(problem, pairs, settings).run()


def _tightened(result: Result, problem: Problem, pairs: FeaturePairs) -> Result:
    """The matrix does not show that diverse rows can at best cancel, which bounds far better."""
    if result.status == "optimal":
        return result
    bound = relax(Catalogue(problem, pairs), lambda: result.stop_reason != "iterations").bound
    return rebounded(result, min(result.bound, bound // 1 if problem.objective.whole else bound))
