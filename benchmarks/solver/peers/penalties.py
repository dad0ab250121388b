"""A task without rules, for the QUBO samplers: rules become penalties, scaled from the weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.solver.task import Answer, Floats, Goal, Indices, Settings, Task

_GRID = 1 / 256
"""Penalties are multiples of this, which keeps energies exact where the weights are whole."""

_RAISE = 1.5


class Qubo(NamedTuple):
    """Minimise ``linear @ x + x @ quadratic @ x / 2``: ``offset - value`` where x is valid."""

    linear: Floats
    quadratic: Floats
    offset: float
    unit: float
    """The size of a typical step in energy, for setting temperatures."""


def with_rising_penalty(
    attempt: Callable[[Task, Goal, Settings], Answer], task: Task, goal: Goal, settings: Settings
) -> Answer:
    """Try again with a higher penalty while no answer keeps the rules, as a user would.

    The best penalty for a family is a low one, and a few of its instances need more.
    """
    answer, apart = attempt(task, goal, settings), task.conflict_matrix()
    while answer.seconds < goal.limit and not keeps_rules(task, apart, answer.selected):
        settings = {**settings, "penalty": _RAISE * settings["penalty"]}
        retry = attempt(task, goal._replace(limit=goal.limit - answer.seconds), settings)
        answer = Answer(retry.selected, answer.seconds + retry.seconds)
    return answer


def keeps_rules(task: Task, apart: NDArray[np.bool_], selected: Indices | None) -> bool:
    if selected is None or task.size not in (None, len(selected)):
        return False
    return not apart[np.ix_(selected, selected)].any()


def penalised(task: Task, settings: Settings) -> Qubo:
    weights, apart = task.weight_matrix(), task.conflict_matrix()
    chosen, last_gain = _greedy(task, weights, apart)
    from_pairs = weights[np.ix_(chosen, chosen)].sum(axis=1)
    linear, quadratic, offset = -task.scores, -weights, 0.0
    unit = float(np.abs(task.scores[chosen] + from_pairs).mean())
    if apart.any():
        # Dropping the lesser item mends a conflict, so a penalty need only outweigh that one.
        worth = np.maximum(task.scores, 0) + from_pairs.mean()
        penalty = _on_grid(settings["penalty"] * np.minimum.outer(worth, worth))
        quadratic = np.where(apart, penalty, quadratic)
    if task.size is not None:
        # A price near the marginal gain lets the penalty on (count - size) ** 2 stay small.
        unit = float(np.abs(task.weights).mean())
        price = _on_grid(last_gain + settings["price"] * unit)
        penalty = _on_grid(settings["penalty"] * unit)
        linear = linear + price + penalty * (1 - 2 * task.size)
        quadratic = quadratic + 2 * penalty * (1 - np.eye(len(task)))
        offset = float(price * task.size - penalty * task.size**2)
    return Qubo(linear, quadratic, offset, unit)


def _greedy(task: Task, weights: Floats, apart: NDArray[np.bool_]) -> tuple[Indices, float]:
    """A valid answer that shows what items are worth, and what the last of them added."""
    gains, chosen, last_gain = task.scores.copy(), [], 0.0
    while len(chosen) < (task.size or len(task)):
        item = int(gains.argmax())
        if gains[item] < 0 and task.size is None:
            break
        chosen.append(item)
        last_gain = float(gains[item])
        gains += weights[item]
        gains[apart[item]] = gains[item] = -np.inf
    return np.array(chosen), last_gain


def _on_grid(values: Floats | float) -> Floats:
    return np.ceil(values / _GRID) * _GRID
