"""Assessing a node: close it, or rule out some of its free items and choose where to branch."""

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline
from coterie._jit.simd import natural
from coterie.search.exact.kernels.colouring import colour, cover
from coterie.search.exact.kernels.item_bounds import (
    ColourClasses,
    centre,
    list_blocks,
    narrow,
    narrow_by_selection_bound,
    spread,
    weigh_signs,
)
from coterie.search.exact.kernels.layout import FEW, NodeData, Stack, Workspace
from coterie.search.exact.kernels.rows import (
    BROKEN,
    KEPT,
    has_rows,
    knapsack_bound,
    propagate,
    row_work,
)
from coterie.search.exact.kernels.validity import (
    COVERED,
    distance_allows,
    keep_if_better,
    tightest_set,
)

CLOSED, AGAIN, MANY, ENDGAME = range(-4, 0)
"""Verdicts, besides an item to branch on. `MANY` leaves the branches on the stack."""

_FEW_CONFLICTS, _MANY_CONFLICTS = 0.75, 0.4
"""Classes per free item."""

_SHRUNK = 0.9
"""A node that is left with less than this share of its free items is assessed again."""


@inline
def assess(data: NodeData, stack: Stack, workspace: Workspace) -> int:
    now, depth = stack.now, natural(stack.now.depth)
    level, free = stack.levels[depth], stack.free[depth]
    standing = propagate(data.rows, stack.chosen, free)
    if standing == BROKEN:
        return CLOSED
    count, uncovered = bitsets.count(free), tightest_set(data, free, stack.chosen)
    need, room = data.min_size - depth, min(data.max_size - depth, count)
    now.work += 40 + 2 * len(free) + len(data.uncovered.columns)
    if has_rows(data.rows):
        now.work += row_work(data.rows)
        fitting = knapsack_bound(data.rows, stack.chosen, free, stack.gain[0], True)
        room = int(min(room, fitting))
    if (
        standing == KEPT
        and uncovered == COVERED
        and need <= 0
        and distance_allows(data, stack.chosen, free, 0, 0)
    ):
        keep_if_better(data, stack, level.value)
    if room < max(need, 1) or level.bound < now.bar:
        return CLOSED
    if not distance_allows(data, stack.chosen, free, need, room):
        return CLOSED
    gain = stack.gain[depth if len(data.shares) else 0]
    if not now.careful or not len(data.conflicts.table):
        if uncovered == COVERED:
            return bitsets.next_member(free, 0)
        return _best_member(data, uncovered, free, gain)

    plain = uncovered == COVERED and not len(data.shares) and not has_rows(data.rows)
    budget = now.bar - level.value
    if plain and data.unit:
        wanted = items_wanted(data, stack)
        if wanted > room:
            return CLOSED
        if count <= FEW and depth > 1 and data.conflicts.any and not len(data.avoided):
            return ENDGAME
        budget = (wanted - 0.5) * data.unit
    # Paying for gains knows nothing of sizes, sets and distances, so it may not be enough.
    enough = plain and budget > 0 and (data.unit > 0 or (need <= 0 and room == count))
    if not enough or not depth or len(data.avoided):
        item, roomy = _bound_by_classes(data, stack, workspace, gain, uncovered, count, room)
        if item < 0 or not (enough or (plain and budget > 0 and roomy)):
            return item
    return _bound_by_cover(data, stack, workspace, budget)


@inline
def items_wanted(data: NodeData, stack: Stack) -> int:
    """How many more items of equal worth would make a better selection."""
    depth = natural(stack.now.depth)
    short = np.ceil((stack.now.bar - stack.levels[depth].value) / data.unit)
    return max(int(min(max(short, 1.0), data.max_size + 1.0)), data.min_size - int(depth))


@inline
def _bound_by_cover(data: NodeData, stack: Stack, workspace: Workspace, budget: float) -> int:
    depth = natural(stack.now.depth)
    level, free, branches = stack.levels[depth], stack.free[depth], stack.branches[depth]
    # The root pays for everything first, which gives the bound that is reported.
    for turn in range(int(depth > 0), 2):
        spent, steps = cover(
            data, workspace, free, stack.gain[0], budget if turn else np.inf, branches
        )
        stack.now.work += steps * (12 + len(free) // 4)
        if not turn:
            level.bound = min(level.bound, level.value + spent)
    return MANY if bitsets.next_member(branches, 0) >= 0 else CLOSED


@inline
def _bound_by_classes(
    data: NodeData,
    stack: Stack,
    workspace: Workspace,
    gain: Floats,
    uncovered: int,
    count: int,
    room: int,
) -> tuple[int, bool]:
    """The verdict, and whether there is room for an item from every class."""
    now, depth = stack.now, natural(stack.now.depth)
    level, free = stack.levels[depth], stack.free[depth]
    forced, classes = colour(data, workspace, free, stack.chosen)
    least = max(data.min_size - depth - forced, 0)
    most = min(room, classes) - forced
    now.work += count * (25 + len(free) // 4)
    if most < least:
        return CLOSED, False
    shape = ColourClasses(forced, classes, least, most, list_blocks(workspace, free))
    wanted, roomy = now.bar - level.value, forced + most == classes
    paired, constant = len(data.shares) > 0, 0.0
    loose = classes == count or (data.signed and classes > _FEW_CONFLICTS * count)
    centred = paired and loose and not forced + least and 2 * most >= classes
    crowded = classes < (_MANY_CONFLICTS if data.signed else _FEW_CONFLICTS) * count
    item_bound = workspace.item_bound if paired else gain
    if centred:
        weigh_signs(data, workspace, shape)
        now.work += 2 * count * shape.blocks
        item = _dominant(data, stack, workspace, gain, uncovered, count)
        if item != CLOSED:
            return item, roomy
        constant = centre(workspace, shape, gain)
    # Where conflicts are many, a second round sees which item bounds an item rules out.
    for turn in range(1 + int(paired and crowded and not centred)):
        if paired and not centred:
            now.work += spread(data, workspace, shape, gain, turn > 0)
        if turn:
            bound = narrow_by_selection_bound(workspace, shape, wanted, free)
        else:
            bound = constant + narrow(workspace, shape, item_bound, wanted - constant, free)
        if not turn and bound >= wanted:
            within = knapsack_bound(data.rows, stack.chosen, free, item_bound, False)
            bound = min(bound, constant + within)
        if bound < wanted:
            return CLOSED, roomy
        level.bound = min(level.bound, level.value + bound)
    if bitsets.count(free) < _SHRUNK * count:
        return AGAIN, roomy
    if uncovered != COVERED:
        return _best_member(data, uncovered, free, item_bound), roomy
    item, top = CLOSED, -np.inf
    for member in workspace.members[:count]:
        k = natural(member)
        weight = abs(item_bound[k]) + workspace.selection_bound[k] if centred else item_bound[k]
        if not bitsets.has(free, member):
            continue
        if paired and not data.signed and _is_certain(data, stack, k, gain[k], count):
            level.again = 0
            return int(member), roomy
        if weight >= top or (paired and crowded):
            item, top = member, weight
    return item, roomy


@inline
def _dominant(
    data: NodeData, stack: Stack, workspace: Workspace, gain: Floats, uncovered: int, count: int
) -> int:
    """Rule out items that can only lose, and find one that can only gain; else `CLOSED`."""
    depth = natural(stack.now.depth)
    free, verdict = stack.free[depth], CLOSED
    if len(data.avoided) or has_rows(data.rows):
        return verdict
    droppable = uncovered == COVERED and depth >= data.min_size
    for member in workspace.members[:count]:
        item = natural(member)
        if droppable and gain[item] + 2 * workspace.selection_bound[item] <= 0:
            bitsets.put(free, item, False)
            verdict = AGAIN
        elif _is_certain(data, stack, item, gain[item] + 2 * workspace.peak[item], count):
            stack.levels[depth].again = 0
            return int(item)
    return verdict


@inline
def _is_certain(data: NodeData, stack: Stack, item: int, least: float, count: int) -> bool:
    """Whether an item that adds at `least` so much can join any choice of `count` free items."""
    depth = natural(stack.now.depth)
    if least < 0 or depth + count > data.max_size or len(data.avoided) or has_rows(data.rows):
        return False
    return bitsets.first_common(data.conflicts.table[item], stack.free[depth]) < 0


@inline
def _best_member(data: NodeData, uncovered: int, free: Bits, item_bound: Floats) -> int:
    item, top, rows = CLOSED, -np.inf, data.uncovered
    for k in range(rows.starts[uncovered], rows.starts[uncovered + 1]):
        member = natural(rows.columns[k])
        if bitsets.has(free, member) and item_bound[member] > top:
            item, top = member, item_bound[member]
    return item
