"""How the effort is shared between the tabu search and branch and bound."""

import math
from typing import NamedTuple

from coterie.search import tabu
from coterie.search.exact.proof import Proof
from coterie.search.methods import Settings
from coterie.search.model import Model

TINY = 20
"""With so few items left to decide, a proof from scratch is as quick as a search."""

SMALL = 40
"""With so few, a proof usually takes some milliseconds, and a call with no limit waits for it."""

HIGHEST_PRICE = 3e7
"""`auto` builds no tree that costs more: that of about 2,200 items."""

_SMALL_IF_UNRULED, _WORTH_A_GLANCE = 32, 300
_TINY_WORK, _SMALL_WORK, _GLANCE_WORK, _LONGEST_GLANCE = 2e7, 2e7, 1.1e5, 6e6
_FEW_MOVES = 4000
"""A call with no more moves is over before it could pay for a tree, ..."""

_QUICK, _QUICK_MOVES = 13, 1000
"""... unless so few items are left that the tree takes less time than so many moves."""

_SHORT_CALL_WORK = 2.5e7
"""A shorter budget of moves may be one of thousands, and is not spent on probing."""

_PROBING_SHARE, _PROBE_WORK, _IDLE_SHARE = 1 / 32, 2e6, 1 / 256
_EXACT_SHARE, _LATE_EXACT_SHARE = 4.0, 32.0


class Pace(NamedTuple):
    """Branch and bound earns its work from the tabu search's moves, so threads change nothing."""

    exact: bool = False
    moves: int | None = None
    """The limit for the tabu search, ..."""
    nodes: int | None = None
    """... and for branch and bound."""
    opening: float = 0.0
    """The work for branch and bound before the first move, ..."""
    parting: float = 0.0
    """... and after the last."""
    move_work: float = 0.0
    horizon: float = 0.0
    """The work that the tabu search is expected to do in all."""

    def earned(self, moves: int, so_far: int, proof: Proof) -> float:
        """The work that `moves` more moves pay for. `auto` probes, unless a proof is in sight."""
        ahead = self.horizon - so_far * self.move_work
        if self.exact:
            share = _EXACT_SHARE if ahead > 0 else _LATE_EXACT_SHARE
        else:
            probing = _PROBING_SHARE if proof.allowance < proof.price + _PROBE_WORK else _IDLE_SHARE
            share = 1.0 if 2 * proof.work_left < ahead else probing
        return share * moves * self.move_work


def pace_for(model: Model, settings: Settings, proof: Proof) -> Pace:
    count, iterations, seconds = len(model.items), settings.iterations, settings.time_limit
    opening = _TINY_WORK if count <= TINY else 0.0
    if settings.method == "exact" and proof.possible:
        move_work, usual = _move_work(model), tabu.default_iterations(model)
        moves = None if iterations is None else max(1, iterations // 4)
        nodes = None if iterations is None else iterations - max(1, iterations // 4)
        return Pace(True, moves, nodes, opening, math.inf, move_work, usual * move_work)
    limited = iterations is not None or seconds is not None
    moves = iterations if limited else tabu.default_iterations(model)
    if settings.method != "auto" or proof.price > HIGHEST_PRICE:
        return Pace(moves=moves)
    if iterations is not None and iterations <= _FEW_MOVES:
        tabu_is_quicker = count > _QUICK or iterations <= min(2 << count, _QUICK_MOVES)
        return Pace(moves=moves, opening=0.0 if tabu_is_quicker else opening)
    move_work = _move_work(model)
    horizon = min(min(moves or math.inf, 1e18) * move_work, 1e9 * (seconds or math.inf))
    if seconds is None and iterations is not None and horizon < _SHORT_CALL_WORK:
        return Pace(moves=moves, opening=opening)
    parting = 0.0 if limited else _parting(model, proof, horizon)
    return Pace(False, moves, None, opening, parting, move_work, horizon)


def _move_work(model: Model) -> float:
    """The tabu search's own estimate errs high, to keep time limits."""
    return tabu.move_nanoseconds(model) / 2


def _parting(model: Model, proof: Proof, horizon: float) -> float:
    """Without conflicts or a tight size, the bounds are weakest, so fewer items are waited for."""
    count = len(model.items)
    unruled = not model.conflicts.any and 3 * model.max_size > count
    if count <= (_SMALL_IF_UNRULED if unruled else SMALL):
        return _SMALL_WORK
    glance = min(max(horizon / 10, _GLANCE_WORK), _LONGEST_GLANCE)
    return proof.price + glance if count <= _WORTH_A_GLANCE else 0.0
