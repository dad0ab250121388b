"""Li's optimisers: ICM, relaxation labeling, and annealing labeling (section 9.3.1) over each.

Labels are columns here, and the last column is NULL, so that the label -1 indexes it.

Costs V become gains C - V, and the gains of NULL are divided by the temperature T, so NULL costs C
- (C - v) / T. The ceiling C for pairs is the largest finite pair cost; that for sites lies a little
above the largest site cost, so that all-NULL can be left even where all sites cost the same. While
annealing, a shared label or a forbidden pair costs the ceiling, and the final ICM enforces the
rules. The formulas are reconstructed from the book's prose; the schedule is ours.
"""

from collections.abc import Iterator

import numpy as np

from coterie._base.arrays import Floats, Indices
from coterie.matching.energy import Energy

_HOTTEST, _COOLING = 100.0, 0.9
_STEPS_PER_STAGE, _MOST_STEPS, _SATURATED = 25, 1000, 0.99
_FLOOR, _ROUNDING = 1e-12, 1e-12


def temperatures() -> Iterator[float]:
    """The cooling schedule. It ends at exactly 1, where the gain is a constant minus the energy."""
    temperature = _HOTTEST
    while temperature > 1:
        yield temperature
        temperature *= _COOLING
    yield 1.0


class LocalCosts:
    """The cost of each label at a site, at a temperature that acts on the NULL costs alone.

    The ceilings C1 and C2 turn costs into gains, C - V, and never change. At temperature T the
    NULL gains are divided by T, so NULL costs ``C - (C - v) / T``.

    With `soft`, hard rules only cost their ceiling. Otherwise no site of a full one-to-one
    labeling could move at a temperature at which NULL is costly.
    """

    def __init__(self, energy: Energy, *, soft: bool) -> None:
        self._energy, self._degrees = energy, energy.neighbours.lengths()
        self._owners, self._blocks = energy.neighbours.owners(), energy.blocks
        site_ceiling = _ceiling(energy.site_costs, energy.null_site)
        self._pair_ceiling = _ceiling(energy.blocks, energy.null_pair)
        # With no room above the costliest label, nothing would leave all-NULL at any temperature.
        room = (site_ceiling - energy.null_site + self._pair_ceiling - energy.null_pair) / 20
        self._site_ceiling = site_ceiling + room
        self._sharing = np.inf if energy.one_to_one else 0.0
        if soft:
            self._blocks = np.minimum(energy.blocks, self._pair_ceiling)
        if soft and energy.one_to_one:
            # Any two sites pay for sharing a label. For neighbours that makes the ceiling in all.
            self._sharing = self._pair_ceiling - energy.null_pair + room
            same = np.arange(energy.site_costs.shape[1])
            self._blocks[:, same, same] = self._pair_ceiling - self._sharing
        self.cool_to(1.0)

    def cool_to(self, temperature: float) -> None:
        energy, heat = self._energy, 1 - 1 / temperature
        self.null_site = energy.null_site + heat * (self._site_ceiling - energy.null_site)
        self.null_pair = energy.null_pair + heat * (self._pair_ceiling - energy.null_pair)

    def costs(self, site: int, labels: Indices) -> Floats:
        """The terms that involve `site`, for each label that it could take."""
        energy = self._energy
        others = labels[energy.neighbours.row(site)]
        labelled = np.flatnonzero(others >= 0)
        costs = np.empty(energy.site_costs.shape[1] + 1)
        pairs = self._blocks[energy.neighbours.starts[site] + labelled, :, others[labelled]]
        costs[:-1] = energy.site_costs[site] + pairs.sum(axis=0)
        costs[-1] = self.null_site + self.null_pair * len(labelled)
        if self._sharing:
            taken = np.delete(labels, site)
            np.add.at(costs, taken[taken >= 0], self._sharing)
        return costs + self.null_pair * (len(others) - len(labelled))

    def support(self, beliefs: Floats) -> Floats:
        """The expected gain of each label at each site, which is not negative."""
        energy, others = self._energy, beliefs[self._energy.neighbours.columns]
        pairs = np.empty_like(others)
        pairs[:, :-1] = (self._blocks @ others[:, :-1, None])[..., 0]
        pairs[:, :-1] += self.null_pair * others[:, -1:]
        pairs[:, -1] = self.null_pair
        support = np.empty_like(beliefs)
        support[:, :-1] = self._site_ceiling - energy.site_costs
        support[:, -1] = self._site_ceiling - self.null_site
        linked = np.flatnonzero(self._degrees)
        starts = energy.neighbours.starts[linked]
        support[linked] += np.add.reduceat(self._pair_ceiling - pairs, starts)
        support[:, :-1] -= self._sharing * (beliefs.sum(axis=0) - beliefs)[:, :-1]
        return np.maximum(support, 0.0)


def icm(energy: Energy, start: Indices) -> Indices:
    """Give each site in turn its cheapest label until none changes, under the hard rules."""
    local, labels = LocalCosts(energy, soft=False), start.copy()
    if energy.one_to_one:
        _resolve_sharing(LocalCosts(energy, soft=True), labels)
    return _descend(local, labels)


def annealed_icm(energy: Energy, start: Indices) -> Indices:
    local, labels = LocalCosts(energy, soft=True), start.copy()
    for temperature in temperatures():
        local.cool_to(temperature)
        _descend(local, labels)
    return icm(energy, labels)


def relaxation(energy: Energy, beliefs: Floats, *, annealed: bool) -> Indices:
    """Multiply each site's probabilities by their support; the likeliest labels then start ICM."""
    local = LocalCosts(energy, soft=True)
    for temperature in temperatures() if annealed else [1.0]:
        local.cool_to(temperature)
        for _ in range(_STEPS_PER_STAGE if temperature > 1 else _MOST_STEPS):
            weighed = beliefs * local.support(beliefs)
            totals = weighed.sum(axis=1, keepdims=True)
            beliefs = np.divide(weighed, totals, out=beliefs.copy(), where=totals > 0)
            np.maximum(beliefs, _FLOOR, out=beliefs)
            if (beliefs**2).sum() > _SATURATED * len(beliefs):
                break
    return icm(energy, _as_labels(beliefs.argmax(axis=1), beliefs.shape[1]))


def _descend(local: LocalCosts, labels: Indices) -> Indices:
    changed = True
    while changed:
        changed = False
        for site in range(len(labels)):
            costs = local.costs(site, labels)
            best = int(costs.argmin())
            # A tie keeps the present label.
            if costs[best] + _ROUNDING * abs(costs[best]) < costs[labels[site]]:
                labels[site], changed = best if best < len(costs) - 1 else -1, True
    return labels


def _resolve_sharing(local: LocalCosts, labels: Indices) -> None:
    """Of the sites that share a label, the one that gains most over NULL keeps it."""
    for label in np.flatnonzero(np.bincount(labels[labels >= 0]) > 1):
        sites = np.flatnonzero(labels == label)
        costs = np.array([local.costs(site, labels) for site in sites.tolist()])
        labels[np.delete(sites, (costs[:, label] - costs[:, -1]).argmin())] = -1


def _as_labels(columns: Indices, width: int) -> Indices:
    return np.where(columns == width - 1, -1, columns)


def _ceiling(costs: Floats, null: float) -> float:
    return float(costs.max(initial=null, where=np.isfinite(costs)))
