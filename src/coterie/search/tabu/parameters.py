"""The settings of the tabu streams. Users choose none: every problem gets a mix."""

from functools import partial
from typing import NamedTuple

from coterie.search.model import DENSE, NO_PAIRS, Model

NEVER = 2**40
_LARGE = 2000


class TabuParameters(NamedTuple):
    """How one stream searches. Times are in moves."""

    drop_tenure: int
    """A dropped item is tabu for this long, ..."""
    spread: int
    """... and up to this much longer, at random."""
    add_tenure: int = 0
    """An added item is tabu for between this long and three times as long."""
    patience: int = 1000
    """After this long without progress, the selection is perturbed."""
    kick: int = 1
    """A perturbation forces up to this many items in or out, ..."""
    age_draws: int = 1
    """... each the longest unused of this many drawn at random."""
    return_period: int = NEVER
    """Every so many perturbations start from the elite: the best selection since the restart."""
    restart_period: int = 1
    """Every so many perturbations are a restart from one item, ..."""
    gain_draws: int = 1
    """... the one with the highest max gain of this many drawn at random."""
    unweighted: int = 0
    """Ignore the weights and seek a large selection: 1 picks at random, 2 the longest unused."""
    growth: float = 1.02
    """Under budgets and quotas: the factor by which a penalty rises or falls each move."""


# In each mix the first stream is the quickest on easy problems; the others cover its weaknesses.

_EQUAL_ITEMS = (
    TabuParameters(
        7,
        3,
        patience=300,
        age_draws=20,
        return_period=3,
        restart_period=100,
        gain_draws=10,
        unweighted=1,
    ),
    TabuParameters(2, 2, patience=10, unweighted=2),
    TabuParameters(
        10, 5, patience=3000, kick=2, age_draws=20, return_period=1, restart_period=30, unweighted=1
    ),
    TabuParameters(
        7, 5, patience=25, age_draws=100, return_period=1, restart_period=300, unweighted=2
    ),
    TabuParameters(
        2,
        10,
        patience=1000,
        kick=2,
        age_draws=20,
        return_period=3,
        restart_period=1000,
        unweighted=1,
    ),
    TabuParameters(15, 5, patience=6, unweighted=2),
    TabuParameters(
        4, 10, patience=100, age_draws=4, return_period=3, restart_period=30, unweighted=2
    ),
    TabuParameters(
        7,
        5,
        patience=1000,
        kick=2,
        age_draws=20,
        return_period=1,
        restart_period=1000,
        unweighted=1,
    ),
)

_WEIGHTED_CLIQUES = (
    TabuParameters(
        2,
        5,
        add_tenure=6,
        patience=150,
        kick=10,
        age_draws=30,
        return_period=3,
        restart_period=3,
        gain_draws=10,
    ),
    TabuParameters(5, 5, patience=50, age_draws=10, unweighted=2),
    TabuParameters(2, 10, patience=300, gain_draws=10),
    TabuParameters(2, 10, add_tenure=6, patience=10, gain_draws=100, unweighted=2),
    TabuParameters(
        20,
        30,
        patience=100,
        kick=3,
        age_draws=10,
        return_period=1,
        restart_period=1000,
        gain_draws=10,
    ),
    TabuParameters(
        2,
        5,
        add_tenure=6,
        patience=20,
        kick=3,
        age_draws=30,
        return_period=1,
        restart_period=10,
        gain_draws=1000,
    ),
    TabuParameters(7, 5, patience=1000, kick=3, restart_period=30),
    TabuParameters(5, 5, add_tenure=3, patience=30, gain_draws=100),
)

_WITH_CONFLICTS = (
    TabuParameters(
        5,
        10,
        patience=60,
        kick=20,
        age_draws=10,
        return_period=3,
        restart_period=10,
        gain_draws=1000,
    ),
    TabuParameters(
        20,
        30,
        patience=100,
        kick=3,
        age_draws=10,
        return_period=1,
        restart_period=1000,
        gain_draws=10,
    ),
    TabuParameters(20, 10, patience=100, kick=20, restart_period=1000),
    TabuParameters(5, 10, add_tenure=6, patience=30),
    TabuParameters(2, 10, patience=300, gain_draws=10),
    TabuParameters(7, 5, patience=30, age_draws=30, restart_period=10, gain_draws=100),
    TabuParameters(10, 30, patience=300, kick=20, age_draws=10, return_period=1, restart_period=30),
    TabuParameters(
        15, 15, patience=100, kick=20, age_draws=10, return_period=10, restart_period=1000
    ),
)

_WITHOUT_CONFLICTS = (
    TabuParameters(5, 6, add_tenure=4, patience=300, kick=10, restart_period=3),
    TabuParameters(7, 10, add_tenure=4, patience=300, kick=3, restart_period=10),
    TabuParameters(4, 6, add_tenure=3, patience=300),
    TabuParameters(4, 10, add_tenure=6, patience=1000, kick=100, age_draws=10, restart_period=1000),
    TabuParameters(
        10,
        10,
        add_tenure=6,
        patience=100,
        kick=10,
        age_draws=10,
        return_period=3,
        restart_period=10,
    ),
    TabuParameters(
        10,
        3,
        add_tenure=4,
        patience=300,
        kick=100,
        return_period=3,
        restart_period=100,
        gain_draws=100,
    ),
    TabuParameters(
        10, 20, add_tenure=6, patience=3000, kick=30, return_period=1, restart_period=1000
    ),
    TabuParameters(
        15, 40, add_tenure=15, patience=10000, kick=300, return_period=1, restart_period=NEVER
    ),
)


_ENDLESS = partial(TabuParameters, restart_period=NEVER)

WITH_ROWS = (
    _ENDLESS(3, 6, add_tenure=2, patience=3000, kick=4, return_period=1),
    _ENDLESS(1, 2, patience=100, kick=2, return_period=30, growth=1.1),
    _ENDLESS(1, 6, add_tenure=1, patience=30000, kick=4, return_period=1, growth=1.1),
    TabuParameters(
        2,
        6,
        2,
        patience=1000,
        kick=10,
        return_period=3,
        restart_period=30,
        gain_draws=30,
        growth=1.05,
    ),
    _ENDLESS(1, 3, add_tenure=1, patience=3000, kick=4, return_period=1, growth=1.2),
    _ENDLESS(1, 3, add_tenure=1, patience=300, kick=3, age_draws=10, growth=1.1),
)


def parameters_for(model: Model) -> tuple[TabuParameters, ...]:
    conflicts = model.conflicts
    if not conflicts.any:
        count = len(model.items)
        if count < _LARGE or model.pairs.kind != DENSE or model.min_size or model.max_size < count:
            return _WITHOUT_CONFLICTS
        # Iterated tabu search, as for large QUBOs: tenures and kicks grow with the problem.
        tenures = count // 100, 10, count // 200
        return (_ENDLESS(*tenures, patience=2 * count, kick=count // 5, return_period=1),) * 2
    # Unweighted moves seek size alone, so they need items that are no loss and no sets to cover.
    crowded = conflicts.clique or 16 * len(conflicts.listed.columns) > len(model.max_gain) ** 2
    if (crowded or model.pairs.kind == NO_PAIRS) and not len(model.uncovered):
        gain = model.gain[model.items]
        least = gain.min()
        if model.pairs.kind == NO_PAIRS and 0 < least == gain.max():
            return _EQUAL_ITEMS
        if crowded and least >= 0:
            return _WEIGHTED_CLIQUES
    return _WITH_CONFLICTS
