"""The few rules of a selection that clash, by trials of branch and bound or of HiGHS."""

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Indices
from coterie._base.errors import InfeasibleError
from coterie.problem import Problem, assembled
from coterie.problem.rules import LINEAR, Rules
from coterie.problem.weights import PairObjective
from coterie.search.analysis.clashes.deletion import Deletion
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


def explained(problem: Problem, focus: Indices | None, deadline: float) -> InfeasibleError:
    """The error for a problem whose rules are known to clash; `focus` as in `Contradiction`."""
    shrinker = _Shrinker(problem, focus, deadline)
    shrinker.shrink(kind for _, _, kind in problem.rules.by_kind(shrinker.kept))
    rules = problem.rules.described(shrinker.kept, problem.names)
    message = sentence(rules, problem.names, minimal=shrinker.minimal)
    return InfeasibleError(message, rules, shrinker.minimal)


class _Shrinker(Deletion):
    def __init__(self, problem: Problem, focus: Indices | None, deadline: float) -> None:
        super().__init__(problem.rules.numbers(focus), _WORK, deadline)
        self._rules = problem.rules
        self._weights, self._names = PairObjective.from_matrix(np.ones(len(problem))), problem.names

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
