"""QAPLIB files: n, and then two n x n matrices, as numbers with any spacing."""

import numpy as np

from coterie._base import limits
from coterie._base.arrays import Floats
from coterie._base.errors import InputError
from coterie._base.messages import shown
from coterie.formats.lines import Lines
from coterie.search.permutations import QuadraticAssignment

MAX_SIZE = 2000
_LARGEST = 1e100


def parse(content: bytes, place: str) -> QuadraticAssignment:
    lines = Lines(content, place)
    rows = lines.other_than(b"")
    if not len(rows):
        raise InputError(f"{place}: expected the number of items, found only comments")
    header = lines.text(rows[0]).split() or [""]
    if not (header[0].isdecimal() and len(header[0]) < 19 and (size := int(header[0]))):
        lines.refuse(rows[0], "the number of items")
    limits.check(size, MAX_SIZE, "items", f"{place}, line {rows[0] + 1}")
    numbers = np.concatenate([_numbers(lines, row) for row in rows])
    wanted = 2 * size**2
    # After n, the first line may hold an optimum or a bound, or else go on with the first matrix.
    skipped = 1 if len(header) > size and len(numbers) - len(header) != wanted else len(header)
    if len(numbers) - skipped != wanted:
        lines.refuse_count(wanted, len(numbers) - skipped, "matrix entries")
    return QuadraticAssignment(*numbers[skipped:].reshape(2, size, size))


def _numbers(lines: Lines, row: int) -> Floats:
    numbers = []
    for word in lines.text(row).split():
        try:
            number = float(word)
        except ValueError:
            number = np.nan
        if not abs(number) < _LARGEST:
            raise InputError(
                f"{lines.place}, line {row + 1}: expected a number smaller than 1e100, "
                f"found {shown(word)}"
            )
        numbers.append(number)
    return np.array(numbers)
