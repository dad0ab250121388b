"""Item bounds: an upper bound on what each undecided item can add, whichever others are chosen.

The functions here read the colour classes that `colour` left in the workspace.
"""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit import bitsets, inline
from coterie._jit.simd import (
    LANES,
    at_least,
    eight_bits,
    load,
    maximum,
    natural,
    splat,
    store,
    where,
)
from coterie.search.exact.kernels.layout import SLOTS, NodeData, Workspace

_RANKING_STEPS = 8_000_000
_ROUNDING = 2.0**-50


class ColourClasses(NamedTuple):
    """The classes of a node. `forced` of them yield an item, and `least` to `most` of the rest."""

    forced: int
    classes: int
    least: int
    most: int
    blocks: int


@inline
def list_blocks(workspace: Workspace, free: Bits) -> int:
    count = 0
    for k in range(len(workspace.item_bound) // LANES):
        workspace.blocks[natural(count)] = LANES * k
        count += eight_bits(free, k) != 0
    return count


@inline
def spread(
    data: NodeData, workspace: Workspace, shape: ColourClasses, gain: Floats, paired: bool
) -> int:
    """Bound each item by its gain, plus half its pair with its best partner in each other class.

    If `paired`, partners also bring their own item bounds, and the sum is the item's selection
    bound: the most that a selection with this item adds. Return the number of vector steps.
    """
    total, peak, zero = (
        workspace.selection_bound if paired else workspace.item_bound,
        workspace.peak,
        splat(0.0),
    )
    blocks, optional = workspace.blocks[: shape.blocks], shape.classes - shape.forced
    capped = shape.most < optional and _rankable(shape, shape.most)
    ranks = shape.most if capped else shape.least if _rankable(shape, shape.least) else 0
    for at in blocks:
        store(total, at, load(gain, at))
        for rank in range(ranks):
            store(workspace.slots[rank], at, splat(-np.inf))
        store(peak, at, splat(-np.inf))
    for index in range(shape.classes):
        members = workspace.members[
            natural(workspace.ends[index]) : natural(workspace.ends[index + 1])
        ]
        for item in members:
            row = data.shares[natural(item)]
            own = splat(workspace.item_bound[natural(item)] if paired else 0.0)
            for at in blocks:
                store(peak, at, maximum(load(peak, at), load(row, at) + own))
        if index < shape.forced:
            for item in members:
                peak[natural(item)] = 0.0
        for at in blocks:
            best = load(peak, at)
            store(peak, at, splat(-np.inf))
            if index < shape.forced:
                store(total, at, load(total, at) + best)
                continue
            if not capped:
                store(total, at, load(total, at) + maximum(best, zero))
            for rank in range(min(ranks, index - shape.forced + 1)):
                held = load(workspace.slots[rank], at)
                store(workspace.slots[rank], at, maximum(held, best))
                best = where(at_least(held, best), best, held)
    for k in range(workspace.ends[shape.classes] if ranks else 0):
        item = natural(workspace.members[k])
        itself = k >= workspace.ends[shape.forced]
        for rank in range(ranks - itself):
            share = workspace.slots[rank, item]
            total[item] += max(share, 0.0) if capped else 0.0
            total[item] += min(share, 0.0) if rank < shape.least - itself else 0.0
    return int(shape.blocks * (workspace.ends[shape.classes] + shape.classes * (1 + ranks)))


@inline
def _rankable(shape: ColourClasses, ranks: int) -> bool:
    return ranks <= SLOTS and ranks * shape.classes * shape.blocks <= _RANKING_STEPS


@inline
def weigh_signs(data: NodeData, workspace: Workspace, shape: ColourClasses) -> None:
    """Sum each item's positive shares into `selection_bound`, and its negative ones into `peak`."""
    zero, floor = splat(0.0), splat(-np.inf)
    for at in workspace.blocks[: shape.blocks]:
        up = down = zero
        for item in workspace.members[: workspace.ends[shape.classes]]:
            share = load(data.shares[natural(item)], at)
            up = up + maximum(share, zero)
            down = down + where(at_least(share, zero) | at_least(floor, share), zero, share)
        store(workspace.selection_bound, at, up)
        store(workspace.peak, at, down)


@inline
def centre(workspace: Workspace, shape: ColourClasses, gain: Floats) -> float:
    """After `weigh_signs`: item bounds that count negative pairs too. Return their constant.

    For w < 0 and any t from 0 to 1, ``w x y <= t w (x + y - 1)``. The best of a few t is taken.
    """
    members, up, down = (
        workspace.members[: workspace.ends[shape.classes]],
        workspace.selection_bound,
        workspace.peak,
    )
    tilt, lowest = 0.0, np.inf
    for quarters in range(1, 5):
        bound = 0.0
        for member in members:
            item = natural(member)
            loss = quarters / 4 * down[item]
            bound += max(gain[item] + up[item] + 2 * loss, 0.0) - loss
        if bound >= lowest:
            break
        tilt, lowest = quarters / 4, bound
    constant = terms = 0.0
    for member in members:
        item = natural(member)
        workspace.item_bound[item] = gain[item] + up[item] + 2 * tilt * down[item]
        constant -= tilt * down[item]
        terms += max(gain[item], 0.0) + up[item] - down[item]
    # Quarters of the weights need bits that a large sum lacks, even if it is a whole number.
    return constant + _ROUNDING * len(members) * terms if constant else 0.0


@inline
def narrow(
    workspace: Workspace, shape: ColourClasses, item_bound: Floats, wanted: float, free: Bits
) -> float:
    """The most that item bounds add up to. Items that cannot help reach `wanted` leave `free`."""
    peak, ranked, optional = workspace.peak, workspace.ranked, shape.classes - shape.forced
    certain, positive = 0.0, 0
    for index in range(shape.classes):
        top = -np.inf
        for k in range(workspace.ends[index], workspace.ends[index + 1]):
            top = max(top, item_bound[natural(workspace.members[natural(k)])])
        peak[index] = top
        if index < shape.forced:
            certain += top
        else:
            ranked[natural(index - shape.forced)] = top
            positive += top > 0
    taken = min(max(positive, shape.least), shape.most)
    total = others = certain
    if taken == positive and shape.least < taken < shape.most:
        for index in range(optional):
            total += max(ranked[index], 0.0)
        others = total
    else:
        _sort_down(ranked[:optional])
        fewer = min(max(positive, shape.least - 1), shape.most - 1)
        for index in range(taken):
            total += ranked[index]
            others += ranked[index] if index < fewer else 0.0
    if total >= wanted:
        others = others if shape.most else -np.inf
        for index in range(shape.classes):
            for k in range(workspace.ends[index], workspace.ends[index + 1]):
                item = natural(workspace.members[natural(k)])
                behind = total + (item_bound[item] - peak[index]) < wanted
                if behind or (index >= shape.forced and others + item_bound[item] < wanted):
                    bitsets.put(free, item, False)
    return total


@inline
def narrow_by_selection_bound(
    workspace: Workspace, shape: ColourClasses, wanted: float, free: Bits
) -> float:
    """The highest selection bound. Items whose own is under `wanted` leave `free`."""
    best = -np.inf
    for item in workspace.members[: workspace.ends[shape.classes]]:
        selection_bound = workspace.selection_bound[natural(item)]
        best = max(best, selection_bound)
        if selection_bound < wanted:
            bitsets.put(free, item, False)
    return best


@inline
def _sort_down(values: Floats) -> None:
    """Shell's sort, since Numba's own allocates."""
    gap = len(values)
    while gap > 1:
        gap = gap // 5 + 1
        for start in range(gap, len(values)):
            value, k = values[natural(start)], start
            while k >= gap and values[natural(k - gap)] < value:
                values[natural(k)] = values[natural(k - gap)]
                k -= gap
            values[natural(k)] = value
