"""Assessing a node: close it, or rule out some of its free items and choose where to branch."""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline
from coterie._jit.simd import natural
from coterie.search.exact.kernels.colouring import colour, cover
from coterie.search.exact.kernels.hopes import (
    Shape,
    centre,
    list_blocks,
    narrow,
    narrow_by_outlook,
    spread,
    weigh_signs,
)
from coterie.search.exact.kernels.layout import FEW, Bench, Ground, Stack
from coterie.search.exact.kernels.validity import (
    COVERED,
    distance_allows,
    keep_if_better,
    neediest_set,
)

CLOSED, AGAIN, MANY, ENDGAME = range(-4, 0)
"""Verdicts, besides an item to branch on. `MANY` leaves the branches on the stack."""

_FEW_CONFLICTS, _MANY_CONFLICTS = 0.75, 0.4
"""Classes per free item."""

_SHRUNK = 0.9
"""A node that is left with less than this share of its free items is assessed again."""


@inline
def assess(ground: Ground, stack: Stack, bench: Bench) -> int:
    now, depth = stack.now, natural(stack.now.depth)
    level, free = stack.levels[depth], stack.free[depth]
    count, needy = bitsets.count(free), neediest_set(ground, free, stack.chosen)
    need, room = ground.min_size - depth, min(ground.max_size - depth, count)
    now.work += 40 + 2 * len(free) + len(ground.needy.columns)
    if needy == COVERED and need <= 0 and distance_allows(ground, stack.chosen, free, 0, 0):
        keep_if_better(ground, stack, level.value)
    if room < max(need, 1) or level.bound < now.bar:
        return CLOSED
    if not distance_allows(ground, stack.chosen, free, need, room):
        return CLOSED
    gain = stack.gain[depth if len(ground.shares) else 0]
    if not now.careful or not len(ground.conflicts.table):
        if needy == COVERED:
            return bitsets.next_member(free, 0)
        return _best_member(ground, needy, free, gain)

    plain = needy == COVERED and not len(ground.shares)
    budget = now.bar - level.value
    if plain and ground.unit:
        wanted = items_wanted(ground, stack)
        if wanted > room:
            return CLOSED
        if count <= FEW and depth > 1 and ground.conflicts.any and not len(ground.avoided):
            return ENDGAME
        budget = (wanted - 0.5) * ground.unit
    # Paying for gains knows nothing of sizes, sets and distances, so it may not be enough.
    enough = plain and budget > 0 and (ground.unit > 0 or (need <= 0 and room == count))
    if not enough or not depth or len(ground.avoided):
        item, roomy = _bound_by_classes(ground, stack, bench, gain, needy, count)
        if item < 0 or not (enough or (plain and budget > 0 and roomy)):
            return item
    return _bound_by_cover(ground, stack, bench, budget)


@inline
def items_wanted(ground: Ground, stack: Stack) -> int:
    """How many more items of equal worth would make a better selection."""
    depth = natural(stack.now.depth)
    short = np.ceil((stack.now.bar - stack.levels[depth].value) / ground.unit)
    return max(int(min(max(short, 1.0), ground.max_size + 1.0)), ground.min_size - int(depth))


@inline
def _bound_by_cover(ground: Ground, stack: Stack, bench: Bench, budget: float) -> int:
    depth = natural(stack.now.depth)
    level, free, branches = stack.levels[depth], stack.free[depth], stack.branches[depth]
    # The root pays for everything first, which gives the bound that is reported.
    for turn in range(int(depth > 0), 2):
        spent, steps = cover(
            ground, bench, free, stack.gain[0], budget if turn else np.inf, branches
        )
        stack.now.work += steps * (12 + len(free) // 4)
        if not turn:
            level.bound = min(level.bound, level.value + spent)
    return MANY if bitsets.next_member(branches, 0) >= 0 else CLOSED


@inline
def _bound_by_classes(
    ground: Ground, stack: Stack, bench: Bench, gain: Floats, needy: int, count: int
) -> tuple[int, bool]:
    """The verdict, and whether there is room for an item from every class."""
    now, depth = stack.now, natural(stack.now.depth)
    level, free = stack.levels[depth], stack.free[depth]
    forced, classes = colour(ground, bench, free, stack.chosen)
    least = max(ground.min_size - depth - forced, 0)
    most = min(ground.max_size - depth, classes) - forced
    now.work += count * (25 + len(free) // 4)
    if most < least:
        return CLOSED, False
    shape = Shape(forced, classes, least, most, list_blocks(bench, free))
    wanted, roomy = now.bar - level.value, forced + most == classes
    paired, constant = len(ground.shares) > 0, 0.0
    loose = classes == count or (ground.signed and classes > _FEW_CONFLICTS * count)
    centred = paired and loose and not forced + least and 2 * most >= classes
    crowded = classes < (_MANY_CONFLICTS if ground.signed else _FEW_CONFLICTS) * count
    hope = bench.hope if paired else gain
    if centred:
        weigh_signs(ground, bench, shape)
        now.work += 2 * count * shape.blocks
        item = _dominant(ground, stack, bench, gain, needy, count)
        if item != CLOSED:
            return item, roomy
        constant = centre(bench, shape, gain)
    # Where conflicts are many, a second round sees which hopes an item rules out.
    for turn in range(1 + int(paired and crowded and not centred)):
        if paired and not centred:
            now.work += spread(ground, bench, shape, gain, turn > 0)
        if turn:
            bound = narrow_by_outlook(bench, shape, wanted, free)
        else:
            bound = constant + narrow(bench, shape, hope, wanted - constant, free)
        if bound < wanted:
            return CLOSED, roomy
        level.bound = min(level.bound, level.value + bound)
    if bitsets.count(free) < _SHRUNK * count:
        return AGAIN, roomy
    if needy != COVERED:
        return _best_member(ground, needy, free, hope), roomy
    item, top = CLOSED, -np.inf
    for member in bench.members[:count]:
        k = natural(member)
        weight = abs(hope[k]) + bench.outlook[k] if centred else hope[k]
        if not bitsets.has(free, member):
            continue
        if paired and not ground.signed and _is_certain(ground, stack, k, gain[k], count):
            level.again = 0
            return int(member), roomy
        if weight >= top or (paired and crowded):
            item, top = member, weight
    return item, roomy


@inline
def _dominant(
    ground: Ground, stack: Stack, bench: Bench, gain: Floats, needy: int, count: int
) -> int:
    """Rule out items that can only lose, and find one that can only gain; else `CLOSED`."""
    depth = natural(stack.now.depth)
    free, verdict = stack.free[depth], CLOSED
    if len(ground.avoided):
        return verdict
    droppable = needy == COVERED and depth >= ground.min_size
    for member in bench.members[:count]:
        item = natural(member)
        if droppable and gain[item] + 2 * bench.outlook[item] <= 0:
            bitsets.put(free, item, False)
            verdict = AGAIN
        elif _is_certain(ground, stack, item, gain[item] + 2 * bench.peak[item], count):
            stack.levels[depth].again = 0
            return int(item)
    return verdict


@inline
def _is_certain(ground: Ground, stack: Stack, item: int, least: float, count: int) -> bool:
    """Whether an item that adds at `least` so much can join any choice of `count` free items."""
    depth = natural(stack.now.depth)
    if least < 0 or depth + count > ground.max_size or len(ground.avoided):
        return False
    return bitsets.first_common(ground.conflicts.table[item], stack.free[depth]) < 0


@inline
def _best_member(ground: Ground, needy: int, free: Bits, hope: Floats) -> int:
    item, top, rows = CLOSED, -np.inf, ground.needy
    for k in range(rows.starts[needy], rows.starts[needy + 1]):
        member = natural(rows.columns[k])
        if bitsets.has(free, member) and hope[member] > top:
            item, top = member, hope[member]
    return item
