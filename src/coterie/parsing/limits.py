"""How much a file may hold. docs/limits.md lists these with all other limits."""

from coterie.errors import InputError

MAX_EDGES = 50_000_000
MAX_LINES = 2 * MAX_EDGES
"""Blank ones count too, since each takes more memory than its one byte."""
MAX_ROWS = 20_000_000
MAX_VALUES = 100_000_000
"""The cells of a table, the values of JSON, or the tags of XML."""
MAX_NESTING = 100


def check(count: int, limit: int, what: str, place: str) -> None:
    if count > limit:
        raise InputError(f"{place}: {count:,} {what} is past the limit of {limit:,}")


def check_nesting(depth: int, place: str) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"{place}: nested too deeply, past the limit of {MAX_NESTING} levels")


def check_lines(content: bytes, place: str) -> None:
    if len(content) > MAX_LINES:
        check(max(content.count(b"\n"), content.count(b"\r")), MAX_LINES, "lines", place)
