"""The settings of the tabu streams. Users choose none: every problem gets a mix."""

from typing import NamedTuple

from coterie.search.model import NO_PAIRS, Model

NEVER = 2**40


class Style(NamedTuple):
    """How one stream walks. Times are in moves."""

    rest: int
    """A dropped item stays out this long, ..."""
    spread: int
    """... and up to this much longer, at random."""
    stay: int = 0
    """An added item is not dropped for between this long and three times as long."""
    patience: int = 1000
    """After this long without progress the selection is shaken."""
    kick: int = 1
    """A shake forces up to this many items in or out, ..."""
    neglect: int = 1
    """... each the longest unused of this many drawn at random."""
    homing: int = NEVER
    """Every so many shakes start from the best selection since the last restart."""
    lives: int = 1
    """Every so many shakes are a restart from one item, ..."""
    promise: int = 1
    """... the most promising of this many drawn at random."""
    blind: int = 0
    """Ignore the weights and seek a large selection: 1 picks at random, 2 the longest unused."""


# In each mix the first style is the quickest on easy problems, and the others cover its weaknesses.

_EQUAL_ITEMS = (
    Style(7, 3, patience=300, neglect=20, homing=3, lives=100, promise=10, blind=1),
    Style(2, 2, patience=10, blind=2),
    Style(10, 5, patience=3000, kick=2, neglect=20, homing=1, lives=30, blind=1),
    Style(7, 5, patience=25, neglect=100, homing=1, lives=300, blind=2),
    Style(2, 10, patience=1000, kick=2, neglect=20, homing=3, lives=1000, blind=1),
    Style(15, 5, patience=6, blind=2),
    Style(4, 10, patience=100, neglect=4, homing=3, lives=30, blind=2),
    Style(7, 5, patience=1000, kick=2, neglect=20, homing=1, lives=1000, blind=1),
)

_WEIGHTED_CLIQUES = (
    Style(2, 5, stay=6, patience=150, kick=10, neglect=30, homing=3, lives=3, promise=10),
    Style(5, 5, patience=50, neglect=10, blind=2),
    Style(2, 10, patience=300, promise=10),
    Style(2, 10, stay=6, patience=10, promise=100, blind=2),
    Style(20, 30, patience=100, kick=3, neglect=10, homing=1, lives=1000, promise=10),
    Style(2, 5, stay=6, patience=20, kick=3, neglect=30, homing=1, lives=10, promise=1000),
    Style(7, 5, patience=1000, kick=3, lives=30),
    Style(5, 5, stay=3, patience=30, promise=100),
)

_WITH_CONFLICTS = (
    Style(5, 10, patience=60, kick=20, neglect=10, homing=3, lives=10, promise=1000),
    Style(20, 30, patience=100, kick=3, neglect=10, homing=1, lives=1000, promise=10),
    Style(20, 10, patience=100, kick=20, lives=1000),
    Style(5, 10, stay=6, patience=30),
    Style(2, 10, patience=300, promise=10),
    Style(7, 5, patience=30, neglect=30, lives=10, promise=100),
    Style(10, 30, patience=300, kick=20, neglect=10, homing=1, lives=30),
    Style(15, 15, patience=100, kick=20, neglect=10, homing=10, lives=1000),
)

_WITHOUT_CONFLICTS = (
    Style(5, 6, stay=4, patience=300, kick=10, lives=3),
    Style(7, 10, stay=4, patience=300, kick=3, lives=10),
    Style(4, 6, stay=3, patience=300),
    Style(4, 10, stay=6, patience=1000, kick=100, neglect=10, lives=1000),
    Style(10, 10, stay=6, patience=100, kick=10, neglect=10, homing=3, lives=10),
    Style(10, 3, stay=4, patience=300, kick=100, homing=3, lives=100, promise=100),
    Style(10, 20, stay=6, patience=3000, kick=30, homing=1, lives=1000),
    Style(15, 40, stay=15, patience=10000, kick=300, homing=1, lives=NEVER),
)


def styles_for(model: Model) -> tuple[Style, ...]:
    conflicts = model.conflicts
    if not conflicts.any:
        return _WITHOUT_CONFLICTS
    # Blind styles seek size alone, so they need items that are not a loss and no sets to cover.
    crowded = conflicts.clique or 16 * len(conflicts.listed.columns) > len(model.promise) ** 2
    if (crowded or model.pairs.kind == NO_PAIRS) and not len(model.needy):
        gain = model.gain[model.items]
        least = gain.min()
        if model.pairs.kind == NO_PAIRS and 0 < least == gain.max():
            return _EQUAL_ITEMS
        if crowded and least >= 0:
            return _WEIGHTED_CLIQUES
    return _WITH_CONFLICTS
