"""Random numbers for kernels. `now` is any record with an integer field called random."""

from typing import Any

from coterie._jit.compiler import inline


@inline
def chance(now: Any) -> int:
    """32 random bits: the upper half of Knuth's 64-bit linear congruential generator."""
    now.random = now.random * 6364136223846793005 + 1442695040888963407
    return int(now.random >> 32 & 0xFFFFFFFF)


@inline
def below(now: Any, limit: int) -> int:
    return chance(now) * limit >> 32
