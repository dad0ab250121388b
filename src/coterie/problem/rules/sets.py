"""Sets of items of which at most one, or exactly one, is chosen. Groups are such sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coterie._base.arguments import check_keys
from coterie._base.arrays import Indices, Mask, Rows
from coterie._base.errors import InputError, Rule
from coterie.problem.labels import grouped
from coterie.problem.names import Lookup, Names, listing
from coterie.problem.rules.kind import Kind, Restriction, about

if TYPE_CHECKING:
    from coterie.problem.rules.rules import Rules


class Sets(NamedTuple):
    """Sets that allow one item each. They may overlap, and are never expanded into pairs."""

    members: Rows
    exact: Mask
    """Whether a set also needs an item."""
    labels: tuple[str, ...]
    """What messages call each set, such as ``group "goalkeepers"``."""

    def joined(self, members: Rows, labels: tuple[str, ...], *, exact: bool) -> Sets:
        flags = np.append(self.exact, np.full(len(labels), exact))
        return Sets(self.members.stacked(members), flags, self.labels + labels)


class OnePerSet(Kind):
    field, arguments = "sets", ("groups", "at_most_one", "exactly_one")

    def count(self, rules: Rules) -> int:
        return len(rules.sets.exact)

    def extended(self, rules: Rules, given: Mapping[str, Any], lookup: Lookup) -> Sets:
        sets = rules.sets
        if "groups" in given:
            labels, members = grouped(given["groups"], lookup.names, "groups")
            sets = sets.joined(members, tuple(f'group "{label}"' for label in labels), exact=False)
        for place, exact in ("at_most_one", False), ("exactly_one", True):
            if place in given:
                sets = sets.joined(*_listed(given[place], lookup, place), exact=exact)
        return sets

    def violations(
        self, rules: Rules, selected: Indices, chosen: Mask, names: Names
    ) -> Iterator[str]:
        members, exact, labels = rules.sets
        counts = members.count_marked(chosen)
        for k in ((counts > 1) | (counts < exact)).nonzero()[0].tolist():
            if counts[k]:
                items = members.row(k)
                yield f"{labels[k]} allows only one of {listing(items[chosen[items]], names)}"
            else:
                yield f"{labels[k]} needs one item and has none"

    def restricted(self, rules: Rules, part: Restriction) -> Sets:
        members, exact, _ = rules.sets
        uncovered = exact & (members.count_marked(part.fixed) == 0)
        binding = np.flatnonzero(uncovered | (members.count_marked(part.positions >= 0) > 1))
        members = members.restricted(binding, part.positions)[0]
        return Sets(members, uncovered[binding], ("a set",) * len(binding))

    def subset(self, rules: Rules, numbers: Indices) -> Sets:
        members, exact, _ = rules.sets
        return Sets(members.take(numbers), exact[numbers], ("a set",) * len(numbers))

    def described(self, rules: Rules, numbers: Indices, names: Names) -> Iterator[Rule]:
        members, exact, labels = rules.sets
        for k in numbers.tolist():
            items = members.row(k).tolist()
            yield about("exactly_one" if exact[k] else "at_most_one", items, names, labels[k])

    def touching(self, rules: Rules, near: Mask) -> Mask:
        members = rules.sets.members
        return np.where(members.lengths() > 0, members.count_marked(near) > 0, True)

    def stored(self, rules: Rules) -> Any:
        members, exact, labels = rules.sets
        return [
            {"label": label, "exact": bool(exact[k]), "items": members.row(k).tolist()}
            for k, label in enumerate(labels)
        ]

    def loaded(self, rules: Rules, stored: Any, lookup: Lookup) -> Sets:
        if not isinstance(stored, list):
            raise InputError(f"sets: expected a list, found {stored!r}")
        members, exact, labels = [], [], []
        for k, entry in enumerate(stored):
            place = f"sets[{k}]"
            if not isinstance(entry, dict) or not isinstance(entry.get("exact", False), bool):
                raise InputError(f'{place}: expected {{"items": [...], "exact": true or false}}')
            check_keys(entry, {"label", "exact", "items"}, place)
            members.append(lookup.set(entry.get("items"), place))
            exact.append(entry.get("exact", False))
            labels.append(str(entry.get("label", place)))
        return Sets(Rows.from_lists(members), np.array(exact, bool), tuple(labels))


def _listed(sets: Any, lookup: Lookup, place: str) -> tuple[Rows, tuple[str, ...]]:
    """The members and the label of each set in the argument `place`."""
    if isinstance(sets, Mapping):
        places = {f"{place}[{name!r}]": members for name, members in sets.items()}
        labels = tuple(f'set "{name}"' for name in sets)
    elif isinstance(sets, Iterable) and not isinstance(sets, str):
        places = {f"{place}[{k}]": members for k, members in enumerate(sets)}
        labels = tuple(places)
    else:
        raise InputError(
            f"{place}: expected sets of items, such as [[0, 1], [2, 3]], found {sets!r}"
        )
    return Rows.from_lists(lookup.sets(places)), labels
