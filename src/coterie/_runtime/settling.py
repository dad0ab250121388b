"""A default budget that follows the progress of streams."""

import math

from coterie._runtime.runner import Step, Steps

_ROUNDING = 1e-9
_EXTENSIONS, _PROGRESS = 15, 1e-3
"""The default budget is granted again, so often at most, while it adds this share to the value."""


def while_unsettled(steps: Steps, streams: int, budget: int) -> Steps:
    """The default budget, cut short once the streams agree, and extended while the value rises.

    Agreement is on the very selection: equal values are common where a better one is well hidden.
    All streams must agree, or half of them after as long again as the first took.
    """
    latest, best, made, found_at, granted, before = [Step()] * streams, Step(), 0, 0, 1, -math.inf
    for turn, step in enumerate(steps):
        yield step
        made += step.moves
        if step.items is not None:
            latest[turn % streams] = step
            if step.value > best.value + _ROUNDING * abs(step.value):
                best, found_at = step, made
        if best.items is not None:
            chosen = best.items.tobytes()
            agreeing = sum(
                one.items is not None and one.items.tobytes() == chosen for one in latest
            )
            if agreeing == streams or (2 * agreeing >= streams > 2 and made >= 4 * found_at):
                return
        if before == -math.inf and 2 * made >= budget:
            before = best.value
        if made >= granted * budget:
            if granted > _EXTENSIONS or not best.value - before > _PROGRESS * abs(best.value):
                return
            granted, before = granted + 1, best.value
