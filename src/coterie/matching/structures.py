"""MAP matching of relational structures under Gaussian noise (Li, chapter 5)."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from coterie._base.arguments import check_finite, finite_number, real_array
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError
from coterie._runtime.limits import Limits
from coterie.matching.arguments import per_component
from coterie.matching.energy import Energy, checked_neighbours
from coterie.matching.labeling import Labeling, minimise

_NULL_PER_COMPONENT, _CAP_PER_NULL = 2.0, 4.0
_MOST_POINTS = 10_000


class Structure:
    """Things with properties, and relations between them. The arguments are copied.

    Parameters
    ----------
    properties
        Unary relations: a number or a vector per thing, of shape (m,) or (m, k).
    relations
        Binary relations: a number or a vector per ordered pair, of shape (m, m) or (m, m, k).
        They should not change under the motions that the match is to allow.

    Attributes
    ----------
    properties, relations
        Of shapes (m, k) and (m, m, k), also where a single number was given.
    """

    properties: Floats
    relations: Floats

    def __init__(
        self, properties: ArrayLike | None = None, relations: ArrayLike | None = None
    ) -> None:
        unary = None if properties is None else _components(properties, 1, "properties")
        binary = None if relations is None else _components(relations, 2, "relations")
        if (given := binary if unary is None else unary) is None:
            raise InputError("Structure: expected properties, relations or both")
        count = len(given)
        self.properties = np.zeros((count, 0)) if unary is None else unary
        self.relations = np.zeros((count, count, 0)) if binary is None else binary
        if (found := self.relations.shape[:2]) != (count, count):
            raise InputError(
                Argument("relations"), f": expected {count} rows and columns, found {found}"
            )

    @classmethod
    def from_points(cls, points: ArrayLike, properties: ArrayLike | None = None) -> Structure:
        """(m, d) points, related by their distances."""
        places = _components(points, 1, "points")
        if len(places) > _MOST_POINTS:
            raise InputError(
                Argument("points"), f": over {_MOST_POINTS:,} is too many; use match_points"
            )
        if properties is not None and len(_components(properties, 1, "properties")) != len(places):
            raise InputError(
                Argument("properties"), f": expected a row for each of the {len(places)} points"
            )
        lengths = np.zeros((len(places), len(places)))
        for axis in places.T:
            np.hypot(lengths, axis[:, None] - axis, out=lengths)
        return cls(properties, lengths)

    def __len__(self) -> int:
        return len(self.properties)

    def __repr__(self) -> str:
        return f"<Structure of {len(self)} things>"


def match_structures(
    scene: Structure,
    model: Structure,
    *,
    property_noise: ArrayLike | None = None,
    relation_noise: ArrayLike | None = None,
    property_period: ArrayLike = np.inf,
    relation_period: ArrayLike = np.inf,
    null_site: float | None = None,
    null_pair: float | None = None,
    pair_cap: float | None = None,
    neighbours: Any = None,
    one_to_one: bool = True,
    method: str = "auto",
    start: ArrayLike | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Labeling:
    """Label each thing in `scene` with one of `model`, or with NULL.

    This is `label_sites` with the costs of white Gaussian noise: each component of a property or
    relation that differs by d costs d^2 / (2 noise^2).

    Parameters
    ----------
    property_noise, relation_noise
        The standard deviation of a true match's difference: one number, or one per component.
        Each is needed if the structures have such components.
    property_period, relation_period
        For angles, the value at which a component wraps around; infinity for other components.
    null_site, null_pair
        The costs of NULL. By default 2 per component, which a difference of two deviations costs.
    pair_cap
        The most that a pair costs; by default four times `null_pair`. Infinity gives the pure
        Gaussian energy, on which annealing works far less well.
    neighbours
        Which things in the scene are compared, as for `label_sites`.
    one_to_one
        As for `label_sites`.
    method
        As for `label_sites`.
    start
        As for `label_sites`.
    time_limit
        As for `label_sites`.
    seed
        As for `label_sites`.
    threads
        As for `label_sites`.
    """
    for place, structure in (("scene", scene), ("model", model)):
        if not isinstance(structure, Structure):
            raise InputError(
                Argument(place),
                f": expected a Structure, found a {type(structure).__name__}; "
                "Structure.from_points makes one from points",
            )
    unary = _Noise("property", scene.properties, model.properties, property_noise, property_period)
    binary = _Noise("relation", scene.relations, model.relations, relation_noise, relation_period)
    v10 = finite_number(unary.null if null_site is None else null_site, "null_site")
    v20 = finite_number(binary.null if null_pair is None else null_pair, "null_pair")
    cap = _CAP_PER_NULL * v20 if v20 > 0 else np.inf
    if pair_cap is not None:
        cap = pair_cap if pair_cap == np.inf else finite_number(pair_cap, "pair_cap", positive=True)

    related = neighbours if binary.components or neighbours is not None or v20 else ()
    rows = checked_neighbours(related, len(scene), len(model))
    blocks = np.empty((len(rows.columns), len(model), len(model)))
    for site in range(len(scene)):
        # A pair counts once, whichever site comes first, so its two directions are averaged.
        outgoing = binary.costs(scene.relations[site, rows.row(site)], model.relations)
        incoming = binary.costs(scene.relations[rows.row(site), site], model.relations)
        mean = (outgoing + incoming.swapaxes(1, 2)) / 2
        blocks[rows.starts[site] : rows.starts[site + 1]] = np.minimum(mean, cap)
    site_costs = unary.costs(scene.properties, model.properties)
    energy = Energy(site_costs, rows, blocks, v10, v20, bool(one_to_one))
    limits = Limits.checked(time_limit=time_limit, seed=seed, threads=threads)
    return minimise(energy, method, start, limits)


class _Noise:
    def __init__(self, kind: str, scene: Floats, model: Floats, noise: Any, period: Any) -> None:
        self.components = count = scene.shape[-1]
        if model.shape[-1] != count:
            raise InputError(
                Argument("model"),
                f": expected {count} {kind} components, as in the scene, found {model.shape[-1]}",
            )
        if noise is None and count:
            raise InputError(
                Argument(f"{kind}_noise"), f": expected how much a true match's {kind} may differ"
            )
        self._noise = per_component(1 if noise is None else noise, count, f"{kind}_noise")
        self._period = per_component(period, count, f"{kind}_period")
        self.null = _NULL_PER_COMPONENT * count

    def costs(self, scene: Floats, model: Floats) -> Floats:
        """Each vector of `scene` against each of `model`."""
        costs = np.zeros(scene.shape[:-1] + model.shape[:-1])
        for k, (noise, period) in enumerate(zip(self._noise, self._period, strict=True)):
            differences = np.subtract.outer(scene[..., k], model[..., k])
            if period < np.inf:
                differences -= period * np.rint(differences / period)
            with np.errstate(over="ignore"):
                costs += (differences / noise) ** 2 / 2
        return costs


def _components(values: ArrayLike, axes: int, place: str) -> Floats:
    array = real_array(values, place).astype(np.float64)
    if array.ndim not in (axes, axes + 1):
        shapes = "(m,) or (m, k)" if axes == 1 else "(m, m) or (m, m, k)"
        raise InputError(Argument(place), f": expected shape {shapes}, found {array.shape}")
    check_finite(array, place)
    return array[..., None] if array.ndim == axes else array
