"""Coterie as a dimod sampler. This module needs dimod, which the base install leaves out."""

import math
from collections.abc import Iterator
from typing import Any

import dimod
import numpy as np

from coterie._base.arguments import whole_number
from coterie._base.errors import InputError
from coterie.formats.programs import Constraint, as_rules
from coterie.problem import assembled
from coterie.problem.rules import Rules
from coterie.problem.rules.linear import exact_sum
from coterie.problem.weights import PairObjective
from coterie.search import solve, solve_distinct

__all__ = ["Sampler"]

_SETTINGS = ("method", "time_limit", "iterations", "seed", "threads")


class Sampler(dimod.Sampler):  # type: ignore[misc]
    """A dimod sampler for binary quadratic models, with or without linear constraints.

    Both methods take `method`, `time_limit`, `iterations`, `seed` and `threads`, as `solve` does,
    and `num_reads`: up to so many distinct samples are returned, lowest energy first. The sample
    set's ``info`` has the first one's ``status``, and a ``bound`` that no energy is below.
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The keyword arguments of the sampling methods."""
        return {name: [] for name in ("num_reads", *_SETTINGS)}

    @property
    def properties(self) -> dict[str, Any]:
        """Empty: dimod asks for it."""
        return {}

    def sample(self, bqm: Any, **parameters: Any) -> Any:
        """The lowest energies found for a `dimod.BinaryQuadraticModel`, binary or spin."""
        variables = list(bqm.variables)
        binary = dimod.BQM(bqm, dtype=np.float64).change_vartype("BINARY", inplace=True)
        settings = self.remove_unknown_kwargs(**parameters)
        chosen, info = _minimise(binary, variables, Rules.none(len(variables)), **settings)
        samples = 2 * chosen - 1 if bqm.vartype is dimod.SPIN else chosen
        return dimod.SampleSet.from_samples_bqm((samples, variables), bqm, info=info)

    def sample_cqm(self, cqm: Any, **parameters: Any) -> Any:
        """The lowest energies found for a constrained model. Every sample is feasible.

        Raises
        ------
        InputError
            For a variable that is an integer or real, or a constraint that is quadratic or soft.
        InfeasibleError, NoSolutionError
            As `solve` does.
        """
        variables = list(cqm.variables)
        for variable in variables:
            if (kind := cqm.vartype(variable)) not in (dimod.BINARY, dimod.SPIN):
                found = kind.name.lower()
                raise InputError(f"variable {variable!r}: expected binary or spin, found {found}")
        rules = as_rules(_constraints(cqm), len(variables))
        settings = self.remove_unknown_kwargs(**parameters)
        chosen, info = _minimise(_in_binary(cqm.objective), variables, rules, **settings)
        spins = np.array([cqm.vartype(variable) is dimod.SPIN for variable in variables], bool)
        samples = np.where(spins, 2 * chosen - 1, chosen)
        return dimod.SampleSet.from_samples_cqm((samples, variables), cqm, info=info)


def _in_binary(expression: Any) -> Any:
    """An objective as a binary model, where a spin is 2x - 1."""
    model = dimod.QuadraticModel()
    model.update(expression)
    model.spin_to_binary(inplace=True)
    return dimod.BQM(model.linear, model.quadratic, model.offset, "BINARY")


def _constraints(cqm: Any) -> Iterator[Constraint]:
    for label, comparison in cqm.constraints.items():
        left, sense = comparison.lhs, comparison.sense.value
        if left.is_soft():
            raise InputError(f"constraint {label!r}: expected a hard one, found a soft one")
        if any(bias for _, _, bias in left.iter_quadratic()):
            raise InputError(f"constraint {label!r}: expected a linear one, found a quadratic one")
        terms = dict(left.iter_linear())
        items = np.array([cqm.variables.index(variable) for variable in terms], np.int64)
        spins = np.array([cqm.vartype(variable) is dimod.SPIN for variable in terms], bool)
        costs = np.array(list(terms.values()), float)
        limit = float(exact_sum([comparison.rhs, -left.offset, *costs[spins]]))
        lower, upper = -math.inf if sense == "<=" else limit, math.inf if sense == ">=" else limit
        yield Constraint(str(label), items, costs * (1 + spins), lower, upper)


def _minimise(
    binary: Any, variables: list[Any], rules: Rules, num_reads: int = 1, **settings: Any
) -> tuple[Any, dict[str, Any]]:
    """A row of zeros and ones per sample, and the sample set's ``info``."""
    count = whole_number(num_reads, "num_reads", least=1)
    settings = {name: value for name, value in settings.items() if value is not None}
    binary.add_linear_from((variable, 0.0) for variable in variables)
    linear, (first, second, values), offset = binary.to_numpy_vectors(variables)
    if not np.isfinite(np.concatenate([linear, values, [offset]])).all():
        raise InputError("expected a model with finite biases")
    objective = PairObjective.from_edges(0.0 - linear, first, second, 0.0 - values)
    problem = assembled(objective, rules, tuple(variables))
    found = (
        solve_distinct(problem, count, **settings) if count > 1 else [solve(problem, **settings)]
    )
    chosen = np.array([rules.mask(result.selected) for result in found], np.int8)
    return chosen, {"status": found[0].status, "bound": float(offset - found[0].bound)}
