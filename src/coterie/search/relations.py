"""The only kernel code that knows how weights and conflicts are stored."""

from coterie._base.arrays import Bits, Floats, Indices, Rows
from coterie._jit import bitsets, inline, kernel
from coterie._jit.simd import LANES, eight_bits, load, natural, splat, store, where
from coterie.search.model import DENSE, SPARSE, Conflicts, Pairs


@inline
def add_row(pairs: Pairs, item: int, sign: float, conflicts: Bits, gain: Floats) -> None:
    """Add to each gain ``sign`` times what it earns with `item`.

    Items in `conflicts` earn nothing, since they can only replace `item`. That makes the value of a
    swap the difference of two gains.
    """
    if pairs.kind == DENSE:
        row, twice = pairs.dense[item], splat(2 * sign)
        for k in range(len(row) // LANES):
            before = load(gain, LANES * k)
            after = before + twice * load(row, LANES * k)
            if pairs.overlap:
                after = where(eight_bits(conflicts, k), before, after)
            store(gain, LANES * k, after)
    elif pairs.kind == SPARSE:
        columns, values, factor = pairs.rows.columns, pairs.values, 2 * sign
        begin, end = natural(pairs.rows.starts[item]), natural(pairs.rows.starts[item + 1])
        if pairs.overlap:
            for k in range(begin, end):
                if not bitsets.has(conflicts, columns[k]):
                    gain[natural(columns[k])] += factor * values[k]
        else:
            for k in range(begin, end):
                gain[natural(columns[k])] += factor * values[k]


@inline
def pair(pairs: Pairs, item: int, other: int) -> float:
    """What two items earn together."""
    if pairs.kind == DENSE:
        return float(2 * pairs.dense[item, other])
    k = _position(pairs.rows, item, other) if pairs.kind == SPARSE else -1
    return float(2 * pairs.values[k]) if k >= 0 else 0.0


@inline
def find_conflicts(conflicts: Conflicts, item: int, bits: Bits) -> None:
    """Set `bits` to the items that cannot be chosen with `item`."""
    if len(conflicts.table):
        bitsets.copy(conflicts.table[natural(item) if conflicts.any else 0], bits)
    else:
        _write_conflicts(conflicts, item, bits)


@inline
def find_blocker(conflicts: Conflicts, item: int, chosen: Bits, holders: Indices) -> int:
    """The lowest of `chosen` that conflicts with `item`. There must be one."""
    if len(conflicts.table):
        return bitsets.first_common(conflicts.table[natural(item)], chosen)
    blocker, sets_of, listed = 64 * len(chosen), conflicts.sets_of, conflicts.listed
    for k in range(sets_of.starts[item], sets_of.starts[item + 1]):
        holder = holders[sets_of.columns[k]]
        if holder >= 0 and bitsets.has(chosen, holder):
            blocker = min(blocker, holder)
    for k in range(listed.starts[item], listed.starts[item + 1]):
        if bitsets.has(chosen, listed.columns[k]):
            blocker = min(blocker, listed.columns[k])
            break
    member = bitsets.next_member(chosen, 0) if conflicts.clique else -1
    while 0 <= member < blocker:
        if _position(conflicts.compatible, item, member) < 0:
            return member
        member = bitsets.next_member(chosen, member + 1)
    return blocker


@inline
def note_holder(conflicts: Conflicts, item: int, holders: Indices) -> None:
    """Let `find_blocker` find a newly chosen item without searching its sets."""
    if not len(conflicts.table):
        for k in range(conflicts.sets_of.starts[item], conflicts.sets_of.starts[item + 1]):
            holders[conflicts.sets_of.columns[k]] = item


@kernel
def tabulate(conflicts: Conflicts, scratch: Bits) -> None:
    """Fill the table, so that no row has to be built again."""
    table, sets = conflicts.table, conflicts.sets
    for item in range(len(table)):
        _write_pair_conflicts(conflicts, item, table[item])
    for group in range(len(sets.starts) - 1):
        bitsets.fill(scratch, 0)
        _put_row(sets, group, scratch, True)
        for member in sets.columns[sets.starts[group] : sets.starts[group + 1]]:
            for k in range(0, len(scratch), LANES):
                store(table[member], k, load(table[member], k) | load(scratch, k))
    for item in range(len(table)):
        bitsets.put(table[item], item, False)


@inline
def _write_pair_conflicts(conflicts: Conflicts, item: int, bits: Bits) -> None:
    bitsets.fill(bits, -1 if conflicts.clique else 0)
    if conflicts.clique:
        _put_row(conflicts.compatible, item, bits, False)
    _put_row(conflicts.listed, item, bits, True)


@inline
def _write_conflicts(conflicts: Conflicts, item: int, bits: Bits) -> None:
    _write_pair_conflicts(conflicts, item, bits)
    for k in range(conflicts.sets_of.starts[item], conflicts.sets_of.starts[item + 1]):
        _put_row(conflicts.sets, conflicts.sets_of.columns[k], bits, True)
    bitsets.put(bits, item, False)


@inline
def _put_row(rows: Rows, row: int, bits: Bits, member: bool) -> None:
    columns, begin, end = rows.columns, natural(rows.starts[row]), natural(rows.starts[row + 1])
    # Neighbouring columns share a word. Working from both ends halves the wait for it.
    for k in range((end - begin + 1) >> 1):
        bitsets.put(bits, columns[begin + k], member)
        bitsets.put(bits, columns[natural(end - 1 - k)], member)


@inline
def _position(rows: Rows, row: int, column: int) -> int:
    """Where an entry is stored, or -1."""
    low, high = rows.starts[row], rows.starts[row + 1]
    while low < high:
        middle = natural(low + high) >> 1
        if rows.columns[middle] == column:
            return int(middle)
        if rows.columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return -1
