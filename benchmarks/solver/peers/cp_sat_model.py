"""A task as a linear model over whole numbers."""

import numpy as np
from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from benchmarks.solver.peers.clique_cover import clique_cover
from benchmarks.solver.task import Indices, Task, symmetric

_SCALE = 10**7
"""Rounding fractional weights at this scale errs by far less than the best values' tolerance."""


def build(task: Task, products: str) -> tuple[CpModel, list[IntVar], int]:
    """The model, its Boolean for each item, and the factor by which its objective is scaled."""
    model = CpModel()
    chosen = [model.new_bool_var("") for _ in range(len(task))]
    by_pairs = len(task.conflicts) or task.compatible is not None
    for members in clique_cover(task.conflict_matrix()) if by_pairs else task.sets:
        model.add_at_most_one([chosen[item] for item in members])
    if task.size is not None:
        model.add(LinearExpr.sum(chosen) == task.size)

    scale = _SCALE if (task.scores % 1).any() or (task.weights % 1).any() else 1
    scores, weights = (np.rint(scale * v).astype(np.int64) for v in (task.scores, task.weights))
    linearise = {"per-pair": _per_pair, "per-item": _per_item}[products]
    from_pairs = linearise(model, chosen, task.pairs, weights)
    model.maximize(LinearExpr.weighted_sum(chosen, scores.tolist()) + from_pairs)
    return model, chosen, scale


def _per_pair(model: CpModel, chosen: list[IntVar], pairs: Indices, weights: Indices) -> LinearExpr:
    """One Boolean per pair, tied only on the side that the objective pushes against."""
    products = [model.new_bool_var("") for _ in weights]
    for both, (i, j), weight in zip(products, pairs.tolist(), weights.tolist(), strict=True):
        if weight > 0:
            model.add_bool_and([chosen[i], chosen[j]]).only_enforce_if(both)
        else:
            model.add_bool_or([~chosen[i], ~chosen[j], both])
    return LinearExpr.weighted_sum(products, weights.tolist())


def _per_item(model: CpModel, chosen: list[IntVar], pairs: Indices, weights: Indices) -> LinearExpr:
    """Glover's compact form: one integer per item, for its pairs with the later items."""
    gains = []
    for item, row in enumerate(np.triu(symmetric(len(chosen), pairs, weights))):
        if not len(others := np.flatnonzero(row)):
            continue
        gain = model.new_int_var(int(row[row < 0].sum()), int(row[row > 0].sum()), "")
        total = LinearExpr.weighted_sum([chosen[k] for k in others], row[others].tolist())
        model.add(gain == total).only_enforce_if(chosen[item])
        model.add(gain == 0).only_enforce_if(~chosen[item])
        gains.append(gain)
    return LinearExpr.sum(gains)
