"""Sets of items as bits: item i is bit ``i % 64`` of word ``i // 64``.

Every bitset is padded to whole vectors of eight words, and every per-item array to match.
"""

from typing import Any

import numpy as np

from coterie._base.arrays import Bits, Floats
from coterie._jit.compiler import inline
from coterie._jit.simd import (
    LANES,
    at_least,
    count_bits,
    eight_bits,
    lane,
    largest,
    load,
    lowest_bit,
    maximum,
    natural,
    nonzero,
    splat,
    store,
    where,
)


@inline
def has(bits: Bits, item: int) -> bool:
    return bool(bits[natural(item) >> 6] >> (item & 63) & 1)


@inline
def put(bits: Bits, item: int, member: bool) -> None:
    place, bit = natural(item) >> 6, 1 << (item & 63)
    bits[place] = bits[place] & ~bit | (bit if member else 0)


@inline
def fill(bits: Bits, word: int) -> None:
    for k in range(0, len(bits), LANES):
        store(bits, k, splat(word))


@inline
def copy(source: Bits | Floats, target: Bits | Floats) -> None:
    for k in range(0, len(source), LANES):
        store(target, k, load(source, k))


@inline
def count(bits: Bits) -> int:
    total = 0
    for k in range(len(bits)):
        total += count_bits(bits[k])
    return total


@inline
def sample(bits: Bits, chance: int) -> int:
    """Some member, as the random bits of `chance` have it; -1 if there is none."""
    start = LANES * ((chance >> 16 & 0xFFFF) * (len(bits) // LANES) >> 16)
    for step in range(start, start + len(bits), LANES):
        k = step - len(bits) if step >= len(bits) else step
        lanes = nonzero(load(bits, k))
        if lanes:
            place = natural(k + (_some_bit(lanes * 0x0101010101010101, chance >> 9) & 7))
            return int(64 * place + _some_bit(bits[place], chance))
    return -1


@inline
def next_member(bits: Bits, least: int) -> int:
    """The lowest member that is at least `least`, or -1."""
    place = natural(least) >> 6
    word = bits[place] & -1 << (least & 63) if place < len(bits) else 0
    while not word:
        place += 1
        while not place & LANES - 1 and place < len(bits) and not nonzero(load(bits, place)):
            place += LANES
        if place >= len(bits):
            return -1
        word = bits[place]
    return int(64 * place + lowest_bit(word))


@inline
def first_common(a: Bits, b: Bits) -> int:
    """The lowest item in both, or -1."""
    for k in range(0, len(a), LANES):
        lanes = nonzero(load(a, k) & load(b, k))
        if lanes:
            place = natural(k + lowest_bit(lanes))
            return int(64 * place + lowest_bit(a[place] & b[place]))
    return -1


@inline
def best(bits: Bits, values: Floats, sign: float, chance: int) -> int:
    """The member with the largest ``sign * value``, or -1. Random bits in `chance` break ties."""
    floor, factor = splat(-np.inf), splat(sign)
    top, source = floor, splat(-1)
    start, turn = LANES * ((chance >> 16 & 0xFFFF) * (len(bits) // LANES) >> 16), chance >> 6 & 7
    for step in range(start, start + len(bits), LANES):
        k = step - len(bits) if step >= len(bits) else step
        lanes = nonzero(load(bits, k)) * 0x101 >> turn & 0xFF
        while lanes:
            place = natural(k + (lowest_bit(lanes) + turn & 7))
            lanes &= lanes - 1
            peak = floor
            for j in range(8):
                scaled = factor * load(values, 64 * place + LANES * j)
                peak = where(eight_bits(bits, 8 * place + j), maximum(peak, scaled), peak)
            source = where(at_least(top, peak), source, splat(place))
            top = maximum(top, peak)
    bar = splat(largest(top))
    place = lane(source, _some_bit(at_least(top, bar) * 0x0101010101010101, chance >> 9) & 7)
    if place < 0:
        return -1
    return int(64 * place + _some_bit(bits[place] & _reaching(values, place, factor, bar), chance))


@inline
def _some_bit(word: int, chance: int) -> int:
    """The first set bit from a random position on, going round."""
    return int(lowest_bit(word & -1 << (chance & 63) or word))


@inline
def _reaching(values: Floats, place: int, factor: Any, bar: Any) -> int:
    """Which items of one word have ``factor * value >= bar``."""
    word = 0
    for j in range(0, 64, LANES):
        word |= at_least(factor * load(values, 64 * place + j), bar) << j
    return word


@inline
def keep_from(bits: Bits, values: Floats, least: float) -> None:
    """Keep the members whose value is at least `least`."""
    for k in range(0, len(bits), LANES):
        lanes = nonzero(load(bits, k))
        while lanes:
            place = natural(k + lowest_bit(lanes))
            lanes &= lanes - 1
            bits[place] &= _reaching(values, place, splat(1.0), splat(least))
