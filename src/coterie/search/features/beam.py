"""Drop a few items of a balanced selection, and rebuild it by beam search over all items.

Its vectors nearly cancel. The few items that cancel what is left of their sum are needles among
all items, and change with every step, so no shortlist made beforehand holds them.
"""

import numpy as np

from coterie._base.arrays import Indices, largest
from coterie.search.features.indexed import IndexedProblem
from coterie.search.features.scan import Late

_DEPTH = 6
_WIDTH = 32
_FOLLOWERS = 8


def rebuild(
    indexed: IndexedProblem, selected: Indices, random: np.random.Generator, late: Late
) -> tuple[Indices, Indices]:
    """A valid selection, which may be worse, and the items of the beam's last steps."""
    kept = _ruin(indexed, selected, random)
    paths, values = np.zeros((1, 0), np.int64), np.zeros(1)
    for _ in range(len(selected) - len(kept)):
        hits = indexed.best_additions(
            kept, list(paths), max(_FOLLOWERS, _WIDTH // len(paths)), late
        )
        parent, rank = np.nonzero(hits.items >= 0)
        if not len(parent):
            return selected, paths.ravel()
        longer = np.sort(np.column_stack([paths[parent], hits.items[parent, rank]]))
        longer, first = np.unique(longer, axis=0, return_index=True)
        reached = (values[parent] + hits.gains[parent, rank])[first]
        best = largest(reached, _WIDTH)
        paths, values = longer[best], reached[best]
    rebuilt = np.sort(np.append(kept, paths[values.argmax()]))
    return rebuilt if indexed.rules.allows(rebuilt) else selected, paths.ravel()


def _ruin(indexed: IndexedProblem, selected: Indices, random: np.random.Generator) -> Indices:
    """Of a random third of the items, drop in turn the one that is missed least."""
    movable = random.permutation(indexed.movable(selected))
    exposed = movable[: max(len(movable) // 3, _DEPTH)]
    for _ in range(min(_DEPTH, len(exposed))):
        item = exposed[indexed.gains(selected, exposed).argmin()]
        selected, exposed = selected[selected != item], exposed[exposed != item]
    return selected
