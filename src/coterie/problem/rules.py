"""The hard rules of a problem."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arguments import index_pairs, index_set, whole_number
from coterie._base.arrays import Indices, Rows, distinct
from coterie._base.errors import Argument, InputError
from coterie.problem import matrices

_FEW_LABELS = 1000


class Sets(NamedTuple):
    """Sets that allow one item each. They may overlap, and are never expanded into pairs."""

    members: Rows
    exact: NDArray[np.bool_]
    """Whether a set also needs an item."""
    labels: tuple[str, ...]
    """What messages call each set, such as ``group "goalkeepers"``."""

    def extended(self, sets: list[tuple[str, Indices]], *, exact: bool) -> Sets:
        if not sets:
            return self
        more = Rows.from_lists([members for _, members in sets])
        starts = np.append(self.members.starts, self.members.starts[-1] + more.starts[1:])
        return Sets(
            Rows(starts, np.append(self.members.columns, more.columns)),
            np.append(self.exact, np.full(len(sets), exact)),
            self.labels + tuple(label for label, _ in sets),
        )


@dataclass(frozen=True, eq=False)
class Rules:
    """Checked rules over `count` items. They may still contradict each other."""

    count: int
    include: Indices
    exclude: Indices
    sets: Sets
    conflicts: Rows
    compatible: Rows | None
    """For a clique problem, the only pairs that do not conflict."""
    min_size: int
    max_size: int | None

    @classmethod
    def none(cls, count: int, compatible: Rows | None = None) -> Rules:
        """No rules, or only those of a clique in the graph `compatible`."""
        nothing = np.zeros(0, np.int64)
        sets = Sets(Rows.empty(0), np.zeros(0, bool), ())
        return cls(count, nothing, nothing, sets, Rows.empty(count), compatible, 0, None)

    @property
    def largest_size(self) -> int:
        return self.count if self.max_size is None else min(self.max_size, self.count)

    def in_conflict(self, items: Indices) -> NDArray[np.bool_]:
        """Which items are in a pairwise conflict with one of `items`; sets are not looked at."""
        blocked = np.zeros(self.count, bool)
        blocked[self.conflicts.columns[self.conflicts.entries(items)[1]]] = True
        if self.compatible is not None:
            friends = self.compatible.columns[self.compatible.entries(items)[1]]
            blocked |= np.bincount(np.append(friends, items), minlength=self.count) < len(items)
        return blocked

    def extended(
        self,
        *,
        include: Any = (),
        exclude: Any = (),
        groups: Any = None,
        at_most_one: Any = (),
        exactly_one: Any = (),
        conflicts: Any = (),
        conflict_matrix: Any = None,
        size: int | None = None,
        min_size: int = 0,
        max_size: int | None = None,
    ) -> Rules:
        """These rules and some more, given as to `Problem`."""
        count = self.count
        loose = _groups(groups, count) + _sets(at_most_one, count, "at_most_one")
        sets = self.sets.extended(loose, exact=False)
        sets = sets.extended(_sets(exactly_one, count, "exactly_one"), exact=True)
        exact = [] if size is None else [whole_number(size, "size")]
        caps = [
            whole_number(cap, "max_size") for cap in (self.max_size, max_size) if cap is not None
        ]
        return replace(
            self,
            include=distinct(np.append(self.include, index_set(include, count, "include"))),
            exclude=distinct(np.append(self.exclude, index_set(exclude, count, "exclude"))),
            sets=sets,
            conflicts=self._more_conflicts(conflicts, conflict_matrix),
            min_size=max(self.min_size, whole_number(min_size, "min_size"), *exact),
            max_size=min(caps + exact, default=None),
        )

    def _more_conflicts(self, conflicts: Any, matrix: Any) -> Rows:
        pairs = index_pairs(conflicts, self.count, "conflicts")
        if matrix is not None:
            pairs = np.vstack([pairs, _matrix_pairs(matrix, self.count)])
        if not len(pairs):
            return self.conflicts
        return Rows.from_pairs(self.count, *np.vstack([self.conflicts.pairs(), pairs]).T)


def _matrix_pairs(matrix: Any, count: int) -> Indices:
    side, rows, columns, values = matrices.entries(matrix, "conflict_matrix")
    if side != count:
        raise InputError(
            Argument("conflict_matrix"), f": expected shape {(count, count)}, found {(side, side)}"
        )
    for k in np.flatnonzero(values != 1)[:1]:
        raise InputError(
            f"conflict_matrix[{rows[k]}, {columns[k]}]: expected True or False, found {values[k]:g}"
        )
    return np.column_stack([rows, columns])


def _groups(groups: Any, count: int) -> list[tuple[str, Indices]]:
    if groups is None:
        return []
    if isinstance(groups, str | set) or not isinstance(groups, Iterable):
        raise InputError(
            Argument("groups"), f": expected one label per item, found a {type(groups).__name__}"
        )
    many = count > _FEW_LABELS
    if (
        many
        and type(groups) is np.ndarray
        and groups.dtype.kind in "iuU"
        and groups.shape == (count,)
    ):
        return _sorted_groups(groups)
    labels = groups.tolist() if hasattr(groups, "tolist") else list(groups)
    members: dict[Hashable, list[int]] = {}
    for item, label in enumerate(labels):
        if not isinstance(label, Hashable):
            raise InputError(
                f"groups[{item}]: expected a label, found {label!r}; sets go in at_most_one"
            )
        if not _is_missing(label):
            members.setdefault(label, []).append(item)
    if len(labels) != count:
        raise InputError(
            Argument("groups"), f": expected {count} labels, one per item, found {len(labels)}"
        )
    return [(f'group "{label}"', np.array(items)) for label, items in members.items()]


def _is_missing(label: Any) -> bool:
    """NaN and NaT differ from themselves, and pandas's NA does not know whether it does."""
    same = label == label
    return label is None or not isinstance(same, bool | np.bool_) or not same or label == ""


def _sorted_groups(labels: NDArray[Any]) -> list[tuple[str, Indices]]:
    """The same groups in the same order, with no Python object per item."""
    order = np.argsort(labels, kind="stable")
    ordered = labels[order]
    groups = np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    groups.sort(key=lambda items: items[0])
    return [(f'group "{labels[items[0]]}"', items) for items in groups if labels[items[0]] != ""]


def _sets(sets: Any, count: int, place: str) -> list[tuple[str, Indices]]:
    if isinstance(sets, Mapping):
        return [
            (f'set "{name}"', index_set(members, count, f"{place}[{name!r}]"))
            for name, members in sets.items()
        ]
    if isinstance(sets, str) or not isinstance(sets, Iterable):
        raise InputError(
            f"{place}: expected sets of items, such as [[0, 1], [2, 3]], found {sets!r}"
        )
    return [
        (f"{place}[{k}]", index_set(members, count, f"{place}[{k}]"))
        for k, members in enumerate(sets)
    ]
