"""How much input may hold. docs/limits.md lists these with the other main limits."""

import numpy as np

from coterie._base.errors import Argument, InputError

MAX_EDGES = 50_000_000
MAX_LINES = 2 * MAX_EDGES
"""Blank ones count too, since each takes more memory than its one byte."""
MAX_ROWS = 20_000_000
MAX_VALUES = 100_000_000
"""The cells of a table, the values of JSON, or the tags of XML."""
MAX_NESTING = 100
MAX_TEAM_COUNTS = 50_000_000
"""Teams times the labels that are balanced, or that have a quota."""

_BLOCK = 2**20


class LimitError(InputError):
    """The input may be sound, but holds too much."""


def check(count: int, limit: int, what: str, place: str | Argument, remedy: str = "") -> None:
    if count > limit:
        excess = f": {count:,} {what} is past the limit of {limit:,}"
        raise LimitError(place, f"{excess}; {remedy}" if remedy else excess)


def check_nesting(depth: int, place: str) -> None:
    if depth > MAX_NESTING:
        raise LimitError(f"{place}: nested too deeply, past the limit of {MAX_NESTING} levels")


def check_lines(content: bytes, place: str) -> None:
    if len(content) > MAX_LINES:
        check(commonest(content, b"\n\r"), MAX_LINES, "lines", place)


def commonest(content: bytes, marks: bytes) -> int:
    """The count of the commonest of these bytes; far faster than `bytes.count` where many are."""
    blocks = np.array_split(np.frombuffer(content, np.uint8), len(content) // _BLOCK + 1)
    return max(sum(int(np.count_nonzero(block == mark)) for block in blocks) for mark in marks)
