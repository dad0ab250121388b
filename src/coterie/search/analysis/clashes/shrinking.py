"""From rules that clash to a minimal few: drop whatever the clash does not need."""

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError
from coterie.problem import Problem, assembled
from coterie.problem.rules import LINEAR, Rules
from coterie.problem.weights import PairObjective
from coterie.search.analysis.clashes.wording import sentence
from coterie.search.exact.tree import Tree
from coterie.search.highs.program import Effort, Program
from coterie.search.layout import build_model
from coterie.search.presolve import Contradiction, free_items

_WORK = 2e9
"""Rough nanoseconds for all trials. They are counted from sizes, so the outcome is repeatable."""

_TRIAL_WORK = 2e5
_ENTRY_WORK = 50
_HIGHS_WORK, _HIGHS_CHECKS, _LARGEST_COMPLEMENT = 5e6, 300, 1000
_GRACE_SECONDS = 0.02
"""Even past the deadline, small clashes are worth this long."""


def explained(problem: Problem, focus: Indices | None, deadline: float) -> InfeasibleError:
    """The error for a problem whose rules are known to clash; `focus` as in `Contradiction`."""
    shrinker = _Shrinker(problem, focus, max(deadline, clock.now() + _GRACE_SECONDS))
    shrinker.shrink()
    rules = problem.rules.described(shrinker.kept, problem.names)
    message = sentence(rules, problem.names, minimal=shrinker.minimal)
    return InfeasibleError(message, rules, shrinker.minimal)


class _Shrinker:
    """The `kept` rules clash at every moment, so it may stop at any."""

    def __init__(self, problem: Problem, focus: Indices | None, deadline: float) -> None:
        self._rules = problem.rules
        self.kept, self.minimal = self._rules.numbers(focus), False
        self._weights, self._names = PairObjective.from_matrix(np.ones(len(problem))), problem.names
        self._work_left, self._deadline = _WORK, deadline

    def shrink(self) -> None:
        """Try without each kind of rule, then without halves, quarters, and at last single ones."""
        for _, _, kind in self._rules.by_kind(self.kept):
            if 1 < len(kind) < len(self.kept) and not self._spent():
                self._try_without(kind)
        run = len(self.kept)
        while True:
            numbers, decided = self.kept, True
            run = (min(run, len(numbers)) + 1) // 2
            for first in range(0, len(numbers), run):
                if self._spent():
                    return
                decided &= self._try_without(numbers[first : first + run])
            if run == 1:
                self.minimal = decided
                return

    def _try_without(self, numbers: Indices) -> bool:
        """Drop these rules if the rest still clash. False if that could not be decided."""
        rest = np.setdiff1d(self.kept, numbers, assume_unique=True)
        clash = self._clash(rest)
        if clash:
            self.kept = rest
        return clash is not None

    def _clash(self, numbers: Indices) -> bool | None:
        rules = self._rules.subset(numbers)
        relations = rules.sets.members, rules.conflicts, rules.compatible
        entries = rules.count + sum(len(rows.columns) for rows in relations if rows)
        self._work_left -= _TRIAL_WORK + _ENTRY_WORK * entries
        try:
            if rules.kinds & LINEAR:
                return self._clash_by_highs(rules)
            model = build_model(assembled(self._weights, rules, self._names))
        except Contradiction:
            return True
        if not model.min_size and not len(model.uncovered):
            return False
        tree, before = Tree.counting(model), -1.0
        while not (found := tree.seek()) and not tree.finished:
            if tree.work == before or tree.work > self._work_left / 4 or self._spent():
                break
            before = tree.work
        self._work_left -= tree.work
        return False if found else tree.finished or None

    def _clash_by_highs(self, rules: Rules) -> bool | None:
        """Raises `Contradiction` if they clash. The tree is slow to show that of a budget."""
        free = free_items(rules)
        if rules.allows(rules.include):
            return False
        if rules.compatible is not None:
            if rules.count > _LARGEST_COMPLEMENT:
                return None
            rules = rules.without_clique()
        self._work_left -= _HIGHS_WORK
        effort = Effort(self._deadline - clock.now(), _HIGHS_CHECKS)
        steps = Program(np.zeros(rules.count), rules, free).steps(effort)
        return False if any(step.items is not None for step in steps) else None

    def _spent(self) -> bool:
        return self._work_left <= 0 or clock.now() >= self._deadline
