"""Proofs that the rules of a split cannot all hold, and the few rules that are to blame."""

from collections.abc import Iterator

import numpy as np

from coterie._base import clock
from coterie._base.arrays import Floats, Indices, Rows, distinct
from coterie._base.errors import InfeasibleError
from coterie.problem.rules import Inequalities, Rules
from coterie.problem.teams import TeamRules
from coterie.search.analysis.clashes.deletion import Deletion
from coterie.search.analysis.clashes.wording import team_sentence
from coterie.search.highs.program import Effort, Program
from coterie.search.presolve import Contradiction
from coterie.search.teams.model import Amounts

_ENTRY_WORK, _CHECKS, _MOST_ENTRIES = 1e5, 10, 100_000
"""The rough nanoseconds that an entry of the program costs HiGHS in its first so many checks."""

_PATIENCE = 1e-8
"""HiGHS may go long without a check, so it also has this many seconds for each unit of work."""

_TRIAL_WORK, _SHRINKING_WORK = 2e8, 4e9


def possible_teams(rules: TeamRules) -> range:
    """The numbers of teams that no single count rules out."""
    count, (members, _, lower, upper) = len(rules.names), rules.quotas.rows
    if rules.teams and not rules.min_size.sum() <= count <= rules.max_size.sum():
        return range(0)
    totals = np.append(members.lengths(), count)
    lower, upper = np.append(lower, rules.min_size.min()), np.append(upper, rules.max_size.max())
    if (upper < np.maximum(lower, 1)).any() or (rules.min_size > rules.max_size).any():
        return range(0)
    least = max(rules.teams or 1, np.ceil(totals / upper).max(), *rules.apart.lengths())
    most = (totals[lower > 0] // lower[lower > 0]).min(initial=rules.teams or rules.units.max() + 1)
    return range(int(least), int(most) + 1)


def by_counting(rules: TeamRules) -> bool:
    """Whether simple counts show a clash. They never call a possible split impossible."""
    units, (members, ones, lower, upper) = rules.units, rules.quotas.rows
    sizes = np.bincount(units)
    shares = Amounts.summed(len(sizes), units[members.columns], members.owners(), ones)
    # No item has more than `depth` labels, and each has at least `cover` that are limited above.
    depth = np.bincount(members.columns[lower[members.owners()] > 0]).max(initial=1)
    limited = members.columns[upper[members.owners()] < np.inf]
    cover = np.bincount(limited, minlength=len(units)).min()
    return bool(
        not possible_teams(rules)
        or sizes.max() > rules.max_size.max()
        or len(sizes) < (rules.teams is not None) * np.count_nonzero(rules.min_size)
        or (shares.values > upper[shares.rows.columns]).any()
        or lower.clip(0).sum() > depth * rules.max_size.min()
        or upper[upper < np.inf].sum() < cover * rules.min_size.max()
        or len(distinct(rules.apart.owners() << 32 | units[rules.apart.columns]))
        < len(rules.apart.columns)
    )


def by_highs(rules: TeamRules, work: float, seconds: float) -> Iterator[Indices | None]:
    """None while it seeks, and each unit's team if it finds a split; else `Contradiction`.

    It first tries without sizes and quotas: that program holds only the items that are named.
    """
    _, _, apart, together, _ = rules.kinds()
    if rules.teams and len(apart):
        named = np.append(apart, together)
        try:
            yield from (None for _ in _splits(rules.subset(named), work, seconds))
        except Contradiction:
            raise Contradiction(named) from None
    yield from _splits(rules, work, seconds)


def _splits(rules: TeamRules, work: float, seconds: float) -> Iterator[Indices | None]:
    """Variable (u, t) puts unit u in team t. An extra unit is in just the teams that exist."""
    (amounts, lower, upper), free = _team_rows(rules), rules.teams is None
    teams, count = len(lower), len(amounts.rows.starts) - 1
    units = np.flatnonzero(amounts.rows.lengths())
    entries = teams * (len(amounts.values) + len(units))
    if entries > min(_MOST_ENTRIES, work / _ENTRY_WORK) or seconds <= 0:
        return
    variables = np.arange((len(units) + 1) * teams).reshape(-1, teams)
    once = Rows(teams * np.arange(len(units) + 1), variables[:-1].ravel().astype(np.int32))
    blocks = [Inequalities.counting(once, 1, 1)]
    owners, width = np.searchsorted(units, amounts.rows.owners()), lower.shape[1]
    for team in range(teams):
        rows = np.append(amounts.rows.columns, np.arange(width)).astype(np.int64)
        columns = np.append(variables[owners, team], np.full(width, variables[-1, team]))
        for limits, least, most in (lower[team], 0, np.inf), (upper[team], -np.inf, 0):
            costs = np.append(amounts.values, -np.nan_to_num(limits, posinf=0, neginf=0))
            block = Inequalities(
                *Amounts.summed(width, rows, columns, costs), *np.full((width, 2), (least, most)).T
            )
            blocks.append(block.take(np.flatnonzero(np.isfinite(limits))))
    if not free:
        blocks.append(Inequalities.counting(Rows.from_lists([variables[-1]]), teams, teams))
    allowed = np.ones(variables.shape, bool)
    if rules.interchangeable:  # Number the teams in the order of their first units.
        allowed[:-1] = np.tri(len(units), teams, dtype=bool)
    program = Program(np.zeros(allowed.size), Rules.none(allowed.size), variables[allowed], blocks)
    checks = _CHECKS * work / _ENTRY_WORK / max(entries, 1)
    for step in program.steps(Effort(min(seconds, 1 + _PATIENCE * work), checks)):
        if step.items is not None:
            chosen, labels = step.items[step.items < variables[-1, 0]], np.zeros(count, np.int64)
            labels[units[chosen // teams]] = chosen % teams
            yield labels
            return
        yield None


def _team_rows(rules: TeamRules) -> tuple[Amounts, Floats, Floats]:
    """What each unit adds to the counts that rules limit, and the limits as [team, count]."""
    count, teams = len(rules.names), possible_teams(rules)[-1]
    blocks = [rules.quotas.rows, Inequalities.counting(rules.apart, -np.inf, 1)]
    sized = rules.teams is None or rules.min_size.any() or rules.max_size.min() < count
    blocks += [Inequalities.counting(Rows.from_lists([np.arange(count)]), 0, 0)] * bool(sized)
    members, ones, *limits = Inequalities.stacked(blocks)
    units = rules.units
    amounts = Amounts.summed(units.max() + 1, units[members.columns], members.owners(), ones)
    if teams * len(ones) > _MOST_ENTRIES:
        return amounts, *[np.broadcast_to(limits[0], (teams, len(limits[0])))] * 2  # type: ignore[return-value]
    lower, upper = (np.tile(each, (teams, 1)) for each in limits)
    if sized:
        lower[:, -1], upper[:, -1] = rules.min_size, np.minimum(rules.max_size, count)
    return amounts, lower, upper


def explained(rules: TeamRules, focus: Indices | None, deadline: float) -> InfeasibleError:
    """The error for rules that are known to clash; `focus` is the numbers of some that do."""
    shrinker = _Shrinker(rules, focus, deadline)
    shrinker.shrink([np.intersect1d(kind, shrinker.kept) for kind in rules.kinds()[::-1]])
    blamed = tuple(rules.subset(shrinker.kept).described())
    return InfeasibleError(
        team_sentence(blamed, rules.names, rules.teams), blamed, shrinker.minimal
    )


class _Shrinker(Deletion):
    def __init__(self, rules: TeamRules, focus: Indices | None, deadline: float) -> None:
        numbers = np.concatenate(rules.kinds()) if focus is None else focus
        super().__init__(numbers, _SHRINKING_WORK, deadline)
        self._rules = rules

    def _clash(self, numbers: Indices) -> bool | None:
        rules = self._rules.subset(numbers)
        self._work_left -= 2e5 + 200 * len(rules.names) + 200 * len(numbers)
        if by_counting(rules):
            return True
        floors = rules.min_size.max() > 1 or (rules.quotas.rows.lower > 0).any()
        if rules.teams is None and not floors:
            return False  # Each unit can be a team.
        try:
            for labels in _splits(rules, _TRIAL_WORK, self._deadline - clock.now()):
                if labels is not None:
                    self._work_left -= _TRIAL_WORK / 20
                    return False
        except Contradiction:
            self._work_left -= _TRIAL_WORK / 20
            return True
        self._work_left -= _TRIAL_WORK
        return None
