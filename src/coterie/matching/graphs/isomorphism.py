"""A quick search for an isomorphism, by colour refinement."""

import numpy as np

from coterie._base.arrays import Indices
from coterie.matching.graphs.attributes import Attribute
from coterie.matching.graphs.gains import Gains

_MOST_WORK = 2e8
_WORK_PER_PASS = 2000


def isomorphism(gains: Gains, random: np.random.Generator) -> Indices | None:
    """(n, 2) pairs that map the arcs onto each other, or None if none were found.

    Nodes are told apart by their neighbours' colours. Where that leaves several alike, one is given
    a partner and the refinement goes on. No choice is undone once it has survived a refinement.
    """
    source, target = gains.source, gains.target
    if (source.size, len(source.edges)) != (target.size, len(target.edges)):
        return None
    size, refinement = source.size, _Refinement(gains, random)
    looped = np.append(source.loops, target.loops) >= 0
    colours = refinement.stable(2 * _classes(gains.nodes, [np.arange(size)] * 2) + looped)
    while colours is not None and colours.max() + 1 < size:
        counts = np.bincount(colours[:size])
        alike = np.flatnonzero(colours == np.where(counts > 1, counts, size + 1).argmin())
        before = colours
        for partner in random.permutation(alike[alike >= size]):
            chosen = before.copy()
            chosen[[alike[0], partner]] = len(counts)
            if (colours := refinement.stable(chosen)) is not None or refinement.spent:
                break
    if colours is None:
        return None
    return np.column_stack([np.arange(size), np.argsort(colours[size:])[colours[:size]]])


class _Refinement:
    """Colour refinement on the union of both graphs, so that a colour means the same in each."""

    def __init__(self, gains: Gains, random: np.random.Generator) -> None:
        source, target = gains.source, gains.target
        self._size, self._work = source.size, 0
        self._tails = np.append(source.tails, target.tails + source.size)
        self._heads = np.append(source.heads, target.heads + source.size)
        classes = _classes(gains.edges, [source.edges, target.edges])
        self._arc_keys = random.integers(2**62, size=len(classes))[classes] | 1
        self._keys = random.integers(2**62, size=(3, 4 * source.size + 2))

    @property
    def spent(self) -> bool:
        return self._work > _MOST_WORK

    def stable(self, colours: Indices) -> Indices | None:
        """The finest colours that follow from these; None if the graphs' counts then differ."""
        count = 0
        while not self.spent:
            self._work += _WORK_PER_PASS + len(self._tails) + 4 * len(colours)
            hashes, outgoing, incoming = self._keys[:, colours]
            np.add.at(hashes, self._tails, outgoing[self._heads] * self._arc_keys)
            np.add.at(hashes, self._heads, incoming[self._tails] * self._arc_keys)
            values, colours = np.unique(hashes, return_inverse=True)
            if not _balanced(colours):
                return None
            if len(values) == count:
                return colours
            count = len(values)
        return None


def _classes(attributes: list[Attribute], rows: list[Indices]) -> Indices:
    """Numbers the rows by those attributes that have exactly the same values in both graphs."""
    classes = np.zeros(len(rows[0]) + len(rows[1]), np.int64)
    for attribute in attributes:
        values = np.vstack([attribute.source[rows[0]], attribute.target[rows[1]]])
        finer = classes
        for column in values.T:
            levels, codes = np.unique(column, return_inverse=True)
            finer = np.unique(finer * len(levels) + codes, return_inverse=True)[1]
        classes = finer if _balanced(finer) else classes
    return classes


def _balanced(colours: Indices) -> bool:
    own, other = np.split(colours, 2)
    return np.array_equal(np.bincount(own), np.bincount(other))
