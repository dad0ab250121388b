"""The attributes of two graphs' nodes or edges, and how far apart they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from coterie._base.arguments import as_array, check_finite
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie.matching.arguments import per_component
from coterie.matching.graphs.graph import AttributedGraph

_FIRST_TOLERANCE, _LEAST_TOLERANCE, _MOST_TOLERANCE = 0.75, 0.1, 1.0
"""In standard deviations of the attribute, where the caller gives no tolerance."""

_TOLERANCE_PER_MEDIAN, _FEWEST_TO_FIT = 4.5, 5
"""For Gaussian noise, that many median differences are three standard deviations."""

_SKEWNESS = 1.0

_CATEGORY = 1e-3
"""The tolerance of categories, which are numbered: different ones are far apart."""


class Attribute(NamedTuple):
    source: Floats
    target: Floats
    """A row per node or edge. NaN stands for a node that lacks the attribute."""
    tolerance: float
    spread: float = 0.0
    """Its standard deviation, if the tolerance is to be fitted."""

    def squares(self, left: Indices, right: Indices) -> Floats:
        total = np.zeros(np.broadcast_shapes(left.shape, right.shape))
        for one, other in zip(self.source.T, self.target.T, strict=True):
            total += (one[left] - other[right]) ** 2
        return total

    def refitted(self, left: Indices, right: Indices) -> Attribute:
        """With the tolerance that the noise of these matches suggests."""
        squares = self.squares(left, right)
        near = squares[squares < (2 * self.tolerance) ** 2]
        if not self.spread or len(near) < _FEWEST_TO_FIT:
            return self
        share = _TOLERANCE_PER_MEDIAN * float(np.sqrt(np.median(near))) / self.spread
        share = min(max(share, _LEAST_TOLERANCE), _MOST_TOLERANCE)
        return self._replace(tolerance=share * self.spread)


def distances(attributes: Sequence[Attribute], left: Indices, right: Indices) -> Floats:
    """The mean squared difference, in tolerances, between source and target rows, broadcast.

    A value that is lacking counts as one tolerance away, at which a match neither gains nor loses.
    """
    total = np.zeros(np.broadcast_shapes(left.shape, right.shape))
    for attribute in attributes:
        squares = attribute.squares(left, right)
        squares /= attribute.tolerance**2 * len(attributes)
        squares[np.isnan(squares)] = 1 / len(attributes)
        total += squares
    return total


def node_attributes(
    graphs: Sequence[AttributedGraph], wanted: Any, tolerance: Any
) -> list[Attribute]:
    if (names := _names(wanted)) is not None:
        _require_networkx(graphs, names, "node_attributes")
        columns = {f'node attribute "{k}"': [g.node_values(k) for g in graphs] for k in names}
    elif isinstance(wanted, tuple | list) and len(wanted) == 2:
        columns = {"node_attributes": list(wanted)}
    else:
        raise InputError(
            Argument("node_attributes"), ": expected names, or an array for each of the two graphs"
        )
    return _compared(columns, [graph.size for graph in graphs], tolerance, "node_tolerance")


def edge_attributes(
    graphs: Sequence[AttributedGraph], wanted: Any, tolerance: Any
) -> list[Attribute]:
    columns: dict[str, list[Any]]
    if wanted is None:
        weights = [g.values if g.networkx is None else g.edge_values("weight", 1.0) for g in graphs]
        # Against a graph without weights, only the structure can be compared.
        plain = any((as_array(values, "weight") == 1).all() for values in weights)
        columns = {"edge weights": weights if tolerance is not None else _unskewed(weights)}
        columns = {} if plain and tolerance is None else columns
    elif (names := _names(wanted)) is not None:
        _require_networkx(graphs, names, "edge_attributes")
        columns = {f'edge attribute "{k}"': [g.edge_values(k) for g in graphs] for k in names}
    else:
        raise InputError(
            Argument("edge_attributes"), ": expected names; a matrix holds its own, as (n, n, k)"
        )
    return _compared(columns, [graph.edge_count for graph in graphs], tolerance, "edge_tolerance")


def _unskewed(weights: list[Any]) -> list[Any]:
    """Counts and flows have a long tail and noise in proportion, so their logarithms are used."""
    both = np.concatenate([as_array(side, "weight").ravel() for side in weights])
    if both.dtype.kind not in "iuf" or not len(both) or not 0 < both.min() < both.max() < np.inf:
        return weights
    offsets = both / both.max() - np.mean(both / both.max())
    skewed = np.mean(offsets**3) > _SKEWNESS * np.mean(offsets**2) ** 1.5
    return [np.log(side) for side in weights] if skewed else weights


def _names(wanted: Any) -> list[str] | None:
    names = [] if wanted is None else [wanted] if isinstance(wanted, str) else wanted
    named = isinstance(names, tuple | list) and all(isinstance(name, str) for name in names)
    return list(dict.fromkeys(names)) if named else None


def _require_networkx(graphs: Sequence[AttributedGraph], names: list[str], place: str) -> None:
    for graph in graphs:
        if names and graph.networkx is None:
            raise InputError(
                Argument(place),
                ": names need networkx graphs, but ",
                Argument(graph.place),
                " is a matrix",
            )


def _compared(
    columns: dict[str, list[Any]], counts: list[int], tolerance: Any, place: str
) -> list[Attribute]:
    given: list[float | None] = [None] * len(columns)
    if tolerance is not None:
        if not columns:
            raise InputError(Argument(place), ": there are no such attributes to compare")
        given[:] = per_component(tolerance, len(columns), place).tolist()
    attributes = []
    for (name, sides), limit in zip(columns.items(), given, strict=True):
        filled = [
            _filled(side, name) if place == "node_tolerance" else (side, None) for side in sides
        ]
        arrays = [as_array(values, name) for values, _ in filled]
        for array, count in zip(arrays, counts, strict=True):
            if array.shape[:1] != (count,):
                raise InputError(f"{name}: expected {count} values, found shape {array.shape}")
        if all(counts):
            attribute = _attribute([a.reshape(len(a), -1) for a in arrays], limit, name)
            for values, (_, lacking) in zip(attribute[:2], filled, strict=True):
                values[lacking or []] = np.nan
            attributes.append(attribute)
    return attributes


def _filled(values: Any, name: str) -> tuple[Any, list[int]]:
    """The values with others standing in for None and NaN, and the rows where they do."""
    if not isinstance(values, list | tuple):
        values = as_array(values, name).tolist()
    if not isinstance(values, list | tuple):
        return values, []
    lacks = [
        any(v is None or (isinstance(v, float | np.floating) and np.isnan(v)) for v in row)
        for row in (np.array(value, object).ravel() for value in values)
    ]
    known = [value for value, lacking in zip(values, lacks, strict=True) if not lacking]
    if values and not known:
        raise InputError(f"{name}: no node of one graph has a value")
    filled = [known[k % len(known)] if lacks[k] else value for k, value in enumerate(values)]
    return filled, np.flatnonzero(lacks).tolist()


def _attribute(arrays: list[Any], tolerance: float | None, name: str) -> Attribute:
    source, target = arrays
    if source.shape[1] != target.shape[1]:
        raise InputError(
            f"{name}: the source has {source.shape[1]} components, and the target {target.shape[1]}"
        )
    both = np.vstack(arrays)
    if both.dtype.kind not in "iuf":
        codes: dict[str, int] = {}
        numbers = [codes.setdefault(repr(row), len(codes)) for row in both.tolist()]
        both, tolerance = np.array(numbers)[:, None], _CATEGORY
    else:
        check_finite(source.squeeze(), f"{name} of the source")
        check_finite(target.squeeze(), f"{name} of the target")
    # Scaling keeps squares from overflowing, whatever the units.
    unit = float(np.abs(both.astype(np.float64)).max(initial=0.0)) or 1.0
    both = both / np.float64(unit)
    source, target = both[: len(source)], both[len(source) :]
    if tolerance is not None:
        return Attribute(source, target, min(max(tolerance / unit, 1e-100), 1e100))
    spread = float(np.sqrt(both.var(axis=0).sum()))
    spread = spread if spread > 1e-12 else 0.0
    return Attribute(source, target, _FIRST_TOLERANCE * spread or 1.0, spread)
