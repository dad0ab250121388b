"""The flags of ``coterie solve`` that add rules, by the items' names and the tables' columns."""

import re
import shlex
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.cli.flags import comma_separated
from coterie.cli.solve.limits import Limit, budgets, quotas
from coterie.formats.names import NameLookup
from coterie.formats.source import Source
from coterie.problem import Problem


class RuleFlags(NamedTuple):
    size: int | None
    min_size: int | None
    max_size: int | None
    include: list[str]
    exclude: list[str]
    conflict: list[str]
    requires: list[str]
    budget: list[Limit]
    quota: list[Limit]

    def titles(self) -> tuple[str, ...]:
        """What may be the columns that the limits name."""
        return tuple(title.strip() for each in self.budget + self.quota for title in each.titles())

    def given(self) -> list[str]:
        return [name for name, value in self._asdict().items() if value not in (None, [])]

    def laid_on(self, source: Source) -> Problem:
        problem, known = source.problem, NameLookup(source.problem.names)
        return problem.with_rules(
            include=np.array(_each(self.include, known, "--include"), int),
            exclude=np.array(_each(self.exclude, known, "--exclude"), int),
            conflicts=_pairs(self.conflict, known, "--conflict"),
            requires=_pairs(self.requires, known, "--requires") if self.requires else (),
            budgets=tuple(budgets(self.budget, source.tables, problem.names)),
            quotas=tuple(quotas(self.quota, source.tables)),
            size=self.size,
            min_size=self.min_size or 0,
            max_size=self.max_size,
            by="index",
        )


def _indices(names: list[str], known: NameLookup, flag: str) -> list[int]:
    with located(flag):
        return [known.index(name) for name in names]


def _each(names: list[str], known: NameLookup, flag: str) -> list[int]:
    """The items of a flag that takes one name at a time."""
    for name in names:
        parts = [part.strip() for part in re.split("[,;]", name)]
        if known.get(name) is None and len(parts) > 1 and known.get(parts[0]) is not None:
            example = f"{flag} {shlex.quote(parts[0])} {flag} {shlex.quote(parts[1])}"
            raise InputError(f"{flag}: expected one name; repeat the flag, as in {example}")
    return _indices(names, known, flag)


def _pairs(texts: list[str], known: NameLookup, flag: str) -> Indices:
    pairs = []
    for text in texts:
        names = comma_separated(text)
        if len(names) != 2 or len(set(pair := _indices(names, known, flag))) != 2:
            raise InputError(f'{flag}: expected two different names, as in ana,bo, found "{text}"')
        pairs.append(pair)
    return np.array(pairs, np.int64).reshape(-1, 2)
