"""The depth-first search. A branch chooses an item, and its later siblings go without."""

from coterie._jit import bitsets, inline, kernel
from coterie._jit.simd import LANES, highest_bit, load, natural, splat, store
from coterie.search.exact.kernels.endgame import enter, play
from coterie.search.exact.kernels.layout import Endgame, NodeData, Stack, Workspace
from coterie.search.exact.kernels.nodes import AGAIN, ENDGAME, MANY, assess, items_wanted
from coterie.search.exact.kernels.validity import bar_above, keep_if_better
from coterie.search.relations import find_conflicts

_ENDGAME_NODE = 350
_ENDGAME_NODES = 1000
_LEAF_DEPTH = 6
"""To guess at progress: a typical leaf holds about so many of a node's free items."""


@kernel
def explore(
    data: NodeData,
    stack: Stack,
    workspace: Workspace,
    game: Endgame,
    known: float,
    target: float,
    nodes: int,
    work: float,
) -> int:
    """Seek a selection that beats the `known` value, and say how many nodes were assessed.

    This returns at `target`, after `nodes` nodes, when the count of work has reached `work`, at the
    first dead end, at the end of the tree, or when the stack is full.
    """
    now, made = stack.now, 0
    if known >= now.bar:
        now.bar = bar_above(known, data.whole)
    while made < nodes and now.work < work and now.depth >= 0 and now.best < target:
        level = stack.levels[natural(now.depth)]
        if now.inner >= 0:
            made += _play_on(data, stack, game, min(nodes - made, _ENDGAME_NODES))
        elif level.fresh:
            level.fresh, level.again = 0, 1
            _follow(data, stack, game, assess(data, stack, workspace))
            made += 1
        elif bitsets.next_member(stack.branches[natural(now.depth)], 0) >= 0:
            if now.depth + 1 == len(stack.levels):
                break
            _descend(data, stack, _last_branch(stack))
        else:
            now.done += level.share
            now.depth -= 1
            if now.depth >= 0:
                bitsets.put(stack.chosen, stack.levels[natural(now.depth)].item, False)
            if not now.careful:
                now.careful = 1
                break
    return made


@inline
def _follow(data: NodeData, stack: Stack, game: Endgame, verdict: int) -> None:
    now, depth = stack.now, natural(stack.now.depth)
    level = stack.levels[depth]
    if verdict == MANY:
        # The root is assessed after every branch, so that the reported bound falls.
        level.again = not depth
        return
    bitsets.fill(stack.branches[depth], 0)
    if verdict >= 0:
        bitsets.put(stack.branches[depth], verdict, True)
    elif verdict == AGAIN:
        level.fresh = 1
    elif verdict == ENDGAME:
        now.work += 8 * enter(game, data.conflicts.table, stack.free[depth])
        now.inner = now.wanted = 0


@inline
def _last_branch(stack: Stack) -> int:
    branches = stack.branches[natural(stack.now.depth)]
    for k in range(len(branches) - 1, -1, -1):
        if branches[natural(k)]:
            return int(64 * k + highest_bit(branches[natural(k)]))
    return -1


@inline
def _descend(data: NodeData, stack: Stack, item: int) -> None:
    depth = natural(stack.now.depth)
    level, child = stack.levels[depth], stack.levels[depth + 1]
    free, fewer = stack.free[depth], stack.free[depth + 1]
    siblings = max(2, bitsets.count(free) // _LEAF_DEPTH) if level.again else 1
    child.share = level.share / max(bitsets.count(stack.branches[depth]), siblings)
    level.share -= child.share
    level.item, level.fresh = item, level.again
    bitsets.put(stack.branches[depth], item, False)
    bitsets.put(free, item, False)
    bitsets.put(stack.chosen, item, True)
    find_conflicts(data.conflicts, item, fewer)
    for k in range(0, len(free), LANES):
        store(fewer, k, load(free, k) & ~load(fewer, k))
    gain = stack.gain[depth if len(data.shares) else 0]
    child.value, child.bound, child.fresh = level.value + gain[natural(item)], level.bound, 1
    if len(data.shares):
        # Every depth has its own sums, so a huge weight leaves no rounding behind when it goes.
        row = data.shares[natural(item)]
        for k in range(0, len(gain), LANES):
            store(stack.gain[depth + 1], k, load(gain, k) + splat(2.0) * load(row, k))
    stack.now.depth += 1


@inline
def _play_on(data: NodeData, stack: Stack, game: Endgame, nodes: int) -> int:
    now = stack.now
    now.wanted = max(now.wanted, items_wanted(data, stack))
    if now.depth + now.wanted > data.max_size:
        now.inner = -1
        return 0
    now.inner, made = play(game, now.inner, now.wanted, nodes)
    now.work += made * _ENDGAME_NODE
    if now.inner == now.wanted:
        for k in range(now.inner):
            bitsets.put(stack.chosen, game.items[game.frames[k, 4]], True)
        keep_if_better(data, stack, stack.levels[now.depth].value + now.inner * data.unit)
        for k in range(now.inner):
            bitsets.put(stack.chosen, game.items[game.frames[k, 4]], False)
        now.wanted += 1
    return made
