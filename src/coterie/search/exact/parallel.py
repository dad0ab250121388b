"""One tree, searched in several places at once, with the same outcome on any number of threads."""

import math
import sys

import numpy as np

from coterie._base.arrays import Indices
from coterie._runtime.pool import Pool
from coterie._runtime.runner import Runner
from coterie.search.exact.kernels.layout import Stack
from coterie.search.exact.tree import STEP, Tree

_MEMBERS = 8
_TURN = STEP / 2
_SOLO_WORK = 2e7
"""A smaller tree is done before threads would pay for their start."""


class ParallelTree:
    """Has the interface of a `Tree`. Member trees do equal work in a round, on separate branches.

    They learn of better answers and hand branches over between rounds only, so threads decide
    nothing but who runs a member's turn.
    """

    def __init__(self, tree: Tree, run: Runner) -> None:
        self._members, self._run = [tree], run
        self._pool = Pool(self._turn, threads=run.limits.threads)
        run.at_stop(self._pool.close)

    def advance(self, work: float, *, known: float = -math.inf, nodes: int = sys.maxsize) -> int:
        """One round, of `work` at most."""
        width = int(min(work / _TURN, nodes, _MEMBERS)) if self.work >= _SOLO_WORK else 1
        busy, known = self._busy(max(width, 1)), max(known, self.best_value)
        if width <= 1:
            return busy[0].advance(min(work, STEP), known=known, nodes=nodes)
        return sum(self._pool.map([(one, known, nodes // len(busy)) for one in busy], len(busy)))

    def _turn(self, task: tuple[Tree, float, int]) -> int:
        member, known, nodes = task
        return 0 if self._run.late() else member.advance(_TURN, known=known, nodes=nodes)

    @property
    def work(self) -> float:
        return sum(member.work for member in self._members)

    @property
    def progress(self) -> float:
        return sum(member.progress for member in self._members)

    @property
    def finished(self) -> bool:
        return all(member.finished for member in self._members)

    @property
    def best_value(self) -> float:
        return max(member.best_value for member in self._members)

    def best_items(self) -> Indices:
        return max(self._members, key=lambda member: member.best_value).best_items()

    @property
    def bound(self) -> float:
        return max(member.bound for member in self._members)

    def _busy(self, width: int) -> list[Tree]:
        """Up to `width` members with work to do. Idle ones take over the largest waiting shares."""
        members = self._members
        members += [members[0].idle_twin() for _ in range(width - len(members))]
        busy = [member for member in members if not member.finished]
        idle = [member for member in members if member.finished][: max(0, width - len(busy))]
        offers = [(one.stack, depth) for one in busy if idle for depth in _waiting(one.stack)[:1]]
        offers.sort(key=lambda offer: -offer[0].levels["share"][offer[1]])
        for taker, (stack, depth) in zip(idle, offers, strict=False):
            _hand_over(stack, depth, taker.stack)
            busy.append(taker)
        return busy[:width]


def _waiting(stack: Stack) -> Indices:
    """The depths above the present node that have more to search."""
    depth = stack.now["depth"]
    return np.flatnonzero(stack.levels["fresh"][:depth] | stack.branches[:depth].any(axis=1))


def _hand_over(giver: Stack, depth: int, taker: Stack) -> None:
    """Move what is left at `depth`, the highest that has anything left, to a finished stack."""
    path = giver.levels[: depth + 1]
    taker.levels[: depth + 1], taker.now["depth"] = path, depth
    taker.branches[: depth + 1], taker.free[depth] = giver.branches[: depth + 1], giver.free[depth]
    row = min(depth, len(giver.gain) - 1)
    taker.gain[row] = giver.gain[row]
    taker.chosen[:] = 0
    items = path["item"][:depth]
    np.bitwise_or.at(taker.chosen, items >> 6, 1 << (items & 63))
    path["fresh"] = path["share"] = giver.branches[depth] = 0
    path["bound"] = taker.levels["bound"][:depth] = -np.inf
