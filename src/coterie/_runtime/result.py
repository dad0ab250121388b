"""What `solve` returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

from coterie._base.arrays import Floats, Indices
from coterie._base.errors import CoterieWarning

StopReason = Literal["proved", "target", "time", "iterations", "callback", "interrupted"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """A selection that keeps every rule, and how it was found.

    Attributes
    ----------
    selected
        The indices of the chosen items, sorted.
    names
        Their names, in the same order.
    value
        What they are worth, recomputed from the problem in float64.
    status
        ``"optimal"`` if no selection is better, ``"feasible"`` if that is not known.
    bound
        No selection is worth more than this. It may be far above the optimum.
    stop_reason
        ``"proved"``, ``"target"``, ``"time"``, ``"interrupted"``, ``"iterations"`` (also where no
        limit was given) or ``"callback"`` (also in a result that is passed to a callback).
    elapsed
        Seconds spent in `solve`, without compiling or loading kernels.
    moves
        Steps made by all streams together.
    history
        One (seconds, value) row per improvement.
    warnings
        The `CoterieWarning`s that the call issued.
    """

    selected: Indices
    names: list[Hashable]
    value: float
    status: Literal["optimal", "feasible"]
    bound: float
    stop_reason: StopReason
    elapsed: float
    moves: int
    history: Floats = field(repr=False)
    warnings: tuple[CoterieWarning, ...] = field(default=(), repr=False)


def uninterrupted(result: Result) -> Result:
    """The result of one step of a longer job, which Ctrl-C must end as a whole."""
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return result
