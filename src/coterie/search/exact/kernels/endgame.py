"""The bottom of the tree, where few candidates are left and all are worth the same.

Nearly all nodes of a clique search lie here. Beyond the colouring bound, an item needs no branch
if choosing it forces the choice in some classes and leaves another empty: those classes and its own
then yield one item fewer than their number (Li and Quan's MaxSAT reasoning).
"""

from coterie._base.arrays import Bits
from coterie._jit import bitsets, inline
from coterie._jit.simd import (
    LANES,
    count_bits,
    extract,
    highest_bit,
    load,
    lowest_bit,
    natural,
    nonzero,
    splat,
    widened,
    without_lowest,
)
from coterie.search.exact.kernels.layout import Endgame

_REASONED_CLASSES = 63
_MISSES = 3
"""After so many items that need a branch, the later ones are not tried."""


@inline
def enter(game: Endgame, table: Bits, free: Bits) -> int:
    """Number the free items afresh, in their order, and say how many there are."""
    count, item = 0, bitsets.next_member(free, 0)
    while item >= 0:
        game.items[natural(count)] = item
        game.apart[natural(count), 0] = game.apart[natural(count), 1] = 0
        count, item = count + 1, bitsets.next_member(free, item + 1)
    shift = game.frames[0, 0] = game.frames[0, 1] = 0
    for word in range(len(free)):
        mask = free[word]
        if mask:
            for k in range(count):
                low, high = widened(extract(table[natural(game.items[k]), word], mask), shift)
                game.apart[k, 0] |= low
                game.apart[k, 1] |= high
            low, high = widened(extract(mask, mask), shift)
            game.frames[0, 0] |= low
            game.frames[0, 1] |= high
            shift += count_bits(mask)
    return count


@inline
def play(game: Endgame, depth: int, wanted: int, nodes: int) -> tuple[int, int]:
    """Search on from `depth` until `wanted` items are chosen. Return the depth and the nodes made.

    The depth is -1 once everything has been tried.
    """
    frames, made = game.frames, 0
    while depth < wanted and made < nodes:
        made += 1
        frame = frames[natural(depth)]
        low, high = _branches(game, frame[0], frame[1], wanted - depth - 1)
        while not low | high:
            depth -= 1
            if depth < 0:
                return depth, made
            frame = frames[natural(depth)]
            low, high = frame[2], frame[3]
        item = natural(64 + highest_bit(high) if high else highest_bit(low))
        own_low, own_high = widened(1, item)
        frame[0] ^= own_low
        frame[1] ^= own_high
        frame[2], frame[3], frame[4] = low ^ own_low, high ^ own_high, item
        depth += 1
        frames[natural(depth), 0] = frame[0] & ~game.apart[item, 0]
        frames[natural(depth), 1] = frame[1] & ~game.apart[item, 1]
    return depth, made


@inline
def _branches(game: Endgame, low: int, high: int, classes: int) -> tuple[int, int]:
    """Some of the items, such that no more than `classes` of the others fit together."""
    for index in range(classes):
        rest_low, rest_high = _without_class(game, low, high)
        if not rest_low | rest_high:
            return 0, 0
        game.low[index], game.high[index] = low ^ rest_low, high ^ rest_high
        low, high = rest_low, rest_high
    classes = min(classes, _REASONED_CLASSES)
    usable, kept_low, kept_high, misses = (1 << classes) - 1, 0, 0, 0
    while low | high and usable and misses < _MISSES:
        # One more class. Its items may share their reasons, since only one of them is chosen.
        used, may_low, may_high = 0, low, high
        while may_low | may_high and misses < _MISSES:
            item = _lowest(may_low, may_high)
            own_low, own_high = widened(1, item)
            low, high = low ^ own_low, high ^ own_high
            reasons = _refute(game, item, usable, classes)
            if reasons:
                used |= reasons
                may_low, may_high = may_low & game.apart[item, 0], may_high & game.apart[item, 1]
            else:
                kept_low, kept_high, misses = kept_low | own_low, kept_high | own_high, misses + 1
                may_low, may_high = may_low ^ own_low, may_high ^ own_high
        usable &= ~used
    return kept_low | low, kept_high | high


@inline
def _without_class(game: Endgame, low: int, high: int) -> tuple[int, int]:
    """What is left of a set after taking one class from it, greedily."""
    may_low, may_high = low, high
    while may_low:
        item = natural(lowest_bit(may_low))
        low ^= may_low & -may_low
        may_low, may_high = may_low & game.apart[item, 0], may_high & game.apart[item, 1]
    while may_high:
        high ^= may_high & -may_high
        may_high &= game.apart[natural(64 + lowest_bit(may_high)), 1]
    return low, high


@inline
def _refute(game: Endgame, item: int, usable: int, classes: int) -> int:
    """Some `usable` classes that cannot all yield an item beside `item`, as bits; or 0."""
    low, high, steps = ~game.apart[item, 0], ~game.apart[item, 1], 0
    while True:
        some = several = 0
        for k in range(0, classes, LANES):
            lows, highs = load(game.low, k) & splat(low), load(game.high, k) & splat(high)
            some |= nonzero(lows | highs) << k
            more = nonzero(without_lowest(lows | highs) | lows & highs)
            several |= more << k
        if usable & ~some:
            return _reasons(game, lowest_bit(usable & ~some), steps)
        if not usable & ~several:
            return 0
        index = natural(lowest_bit(usable & ~several))
        forced = _lowest(game.low[index] & low, game.high[index] & high)
        step = game.trail[natural(steps)]
        step[0], step[1], step[2] = index, low & game.apart[forced, 0], high & game.apart[forced, 1]
        low, high, usable, steps = low ^ step[1], high ^ step[2], usable ^ 1 << index, steps + 1


@inline
def _reasons(game: Endgame, empty: int, steps: int) -> int:
    """The class that was left empty, and the forced classes that played a part in that."""
    reasons, low, high = 1 << empty, game.low[natural(empty)], game.high[natural(empty)]
    for k in range(steps - 1, -1, -1):
        step = game.trail[natural(k)]
        index, guilty = natural(step[0]), -int(step[1] & low | step[2] & high != 0)
        reasons |= guilty & 1 << index
        low, high = low | guilty & game.low[index], high | guilty & game.high[index]
    return int(reasons)


@inline
def _lowest(low: int, high: int) -> int:
    return int(natural(lowest_bit(low) + (0 if low else lowest_bit(high))))
