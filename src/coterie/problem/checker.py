"""The independent check of an answer. It reads the stored rules, not the kernels' form of them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Indices
from coterie.problem.names import Names, listing
from coterie.problem.rules import Rules, Sets


def violations(rules: Rules, selected: Indices, names: Names) -> Iterator[str]:
    """One sentence for each rule that the distinct items `selected` break."""
    chosen = np.zeros(rules.count, bool)
    chosen[selected] = True
    for item in rules.include[~chosen[rules.include]].tolist():
        yield f"{listing([item], names)} must be included"
    for item in rules.exclude[chosen[rules.exclude]].tolist():
        yield f"{listing([item], names)} must be excluded"
    if rules.sets.labels:
        yield from _broken_sets(rules.sets, chosen, names)
    for pair in _conflicting_pairs(rules, selected, chosen):
        yield f"{listing(pair, names)} conflict"

    if len(selected) < rules.min_size:
        yield f"the size must be at least {rules.min_size}, not {len(selected)}"
    if rules.max_size is not None and len(selected) > rules.max_size:
        yield f"the size must be at most {rules.max_size}, not {len(selected)}"


def _broken_sets(sets: Sets, chosen: NDArray[np.bool_], names: Names) -> Iterator[str]:
    counts = sets.members.count_marked(chosen)
    for k in ((counts > 1) | (counts < sets.exact)).nonzero()[0].tolist():
        if counts[k]:
            members = sets.members.row(k)
            yield f"{sets.labels[k]} allows only one of {listing(members[chosen[members]], names)}"
        else:
            yield f"{sets.labels[k]} needs one item and has none"


def _conflicting_pairs(
    rules: Rules, selected: Indices, chosen: NDArray[np.bool_]
) -> Iterator[tuple[int, int]]:
    if len(rules.conflicts.columns):
        owners, positions = rules.conflicts.entries(selected)
        others = rules.conflicts.columns[positions]
        both = chosen[others] & (owners < others)
        yield from zip(owners[both].tolist(), others[both].tolist(), strict=True)
    if rules.compatible is not None:
        neighbours = rules.compatible.columns.take(rules.compatible.entries(selected)[1])
        if np.count_nonzero(chosen.take(neighbours)) < len(selected) * (len(selected) - 1):
            for item in selected.tolist():
                strangers = np.setdiff1d(selected[selected > item], rules.compatible.row(item))
                yield from ((item, other) for other in strangers.tolist())
