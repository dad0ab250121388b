"""The independent check of an answer. It reads the rules as given, not as the kernels hold them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from coterie.problem.arrays import Indices
from coterie.problem.names import Names, listing
from coterie.problem.rules import Rules


def violations(rules: Rules, selected: Indices, names: Names) -> Iterator[str]:
    """One sentence for each rule that the distinct items `selected` break."""
    chosen = np.zeros(rules.count, bool)
    chosen[selected] = True
    for item in rules.include[~chosen[rules.include]]:
        yield f"{listing([item], names)} must be included"
    for item in rules.exclude[chosen[rules.exclude]]:
        yield f"{listing([item], names)} must be excluded"

    counts = rules.sets.members.count_marked(chosen)
    for k in np.flatnonzero((counts > 1) | (rules.sets.exact & (counts == 0))).tolist():
        members, label = rules.sets.members.row(k), rules.sets.labels[k]
        if counts[k]:
            yield f"{label} allows only one of {listing(members[chosen[members]], names)}"
        else:
            yield f"{label} needs one item and has none"

    for pair in _conflicting_pairs(rules, selected, chosen):
        yield f"{listing(pair, names)} conflict"

    if len(selected) < rules.min_size:
        yield f"the size must be at least {rules.min_size}, not {len(selected)}"
    if rules.max_size is not None and len(selected) > rules.max_size:
        yield f"the size must be at most {rules.max_size}, not {len(selected)}"


def _conflicting_pairs(
    rules: Rules, selected: Indices, chosen: NDArray[np.bool_]
) -> Iterator[tuple[int, int]]:
    if len(rules.conflicts.columns):
        owners, positions = rules.conflicts.entries(selected)
        others = rules.conflicts.columns[positions]
        both = chosen[others] & (owners < others)
        yield from zip(owners[both].tolist(), others[both].tolist(), strict=True)
    if rules.compatible is not None:
        owners, positions = rules.compatible.entries(selected)
        linked = owners[chosen[rules.compatible.columns[positions]]]
        if len(linked) < len(selected) * (len(selected) - 1):
            for item in selected.tolist():
                strangers = np.setdiff1d(selected[selected > item], rules.compatible.row(item))
                yield from ((item, other) for other in strangers.tolist())
