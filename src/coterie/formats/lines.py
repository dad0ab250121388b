"""Text files of one record a line, such as ``e 12 40 7``, parsed a whole kind at a time."""

from __future__ import annotations

import codecs
import copy
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from coterie._base import limits
from coterie._base.arguments import check_item_count
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie._base.messages import shown

_FIELD_TYPES = dict.fromkeys(("WEIGHT", "COST", "DISTANCE", "VALUE", "X1", "Y1", "X2", "Y2"), "f8")
"""Other upper-case words in a layout stand for integers, and a lower-case word for itself."""

_BLANKS = b" \t\v\f"


class Lines:
    """The lines of a file. They stay bytes, so comments may be in any encoding."""

    def __init__(self, content: bytes, place: str) -> None:
        limits.check_lines(content, place)
        self.place = place
        self.ends_in_line_break = content.endswith((b"\n", b"\r"))
        content = content.removeprefix(codecs.BOM_UTF8)
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self._split(content if self.ends_in_line_break else content + b"\n")
        if self._starting_with(_BLANKS).any():
            self._split(re.sub(rb"(?m)^[ \t\v\f]+", b"", self._content))

    def _split(self, content: bytes) -> None:
        self._content = content
        self._bytes = np.frombuffer(content, np.uint8)
        self._starts = np.append(0, np.flatnonzero(self._bytes == ord("\n")) + 1)
        self._initials = self._bytes[self._starts[:-1]]
        self._span = range(len(self._initials))

    def between(self, first: int, end: int) -> Lines:
        """The same file, in which only these rows are looked for. Rows keep their numbers."""
        part = copy.copy(self)
        part._span = range(first, end)
        return part

    def __len__(self) -> int:
        return len(self._initials)

    def _starting_with(self, letters: bytes) -> NDArray[np.bool_]:
        wanted = np.zeros(256, bool)
        wanted[list(letters)] = True
        found: NDArray[np.bool_] = wanted[self._initials[self._span.start : self._span.stop]]
        return found

    def tagged(self, letters: bytes) -> Indices:
        """The rows, counted from 0, that start with one of these letters."""
        return np.flatnonzero(self._starting_with(letters)) + self._span.start

    def other_than(self, letters: bytes) -> Indices:
        """The rows that start with none of these letters, and are neither blank nor comments."""
        return np.flatnonzero(~self._starting_with(letters + b"\nc#%")) + self._span.start

    def text(self, row: int) -> str:
        return self._content[self._starts[row] : self._starts[row + 1]].decode("latin-1").strip()

    def refuse(self, row: int, expected: str) -> NoReturn:
        raise InputError(
            f"{self.place}, line {row + 1}: expected {expected}, found {shown(self.text(row))}"
        )

    def refuse_count(self, expected: int, found: int, what: str) -> NoReturn:
        end = self._span.stop
        whole = "file" if end == len(self) else "section"
        cause = f"; the {whole} looks truncated" if found < expected else ""
        raise InputError(
            f"{self.place}, line {end}: the header calls for {expected:,} {what}, "
            f"but the {whole} ends with {found:,}{cause}"
        )

    def header(self, rows: Indices, pattern: str, layout: str) -> list[int]:
        """The counts in the only one of `rows`; each # in `pattern` stands for one."""
        if not len(rows):
            raise InputError(f'{self.place}: expected a header line "{layout}", found none')
        if len(rows) > 1:
            self.refuse(rows[1], "only one header line")
        words = " ".join(self.text(rows[0]).split())
        if not (match := re.fullmatch(pattern.replace("#", "([0-9]{1,18})"), words)):
            self.refuse(rows[0], f'a header "{layout}"')
        return [int(count) for count in match.groups()]

    def check_claims(self, row: int, *, items: int, edges: int) -> None:
        """Refuse the counts in a header that are past the limits, before anything is allocated."""
        check_item_count(items, place := f"{self.place}, line {row + 1}")
        limits.check(edges, limits.MAX_EDGES, "edges", place)

    def records(self, rows: Indices, layout: str) -> Records:
        """The fields of some rows, which all follow a layout such as ``e VERTEX VERTEX WEIGHT``."""
        limits.check(len(rows), limits.MAX_EDGES, "edges", self.place)
        words = layout.split()
        dtype = np.dtype([("", "S3" if w.islower() else _FIELD_TYPES.get(w, "i8")) for w in words])
        fields = self._parse(rows, dtype)
        if fields is None:
            row = _first_failure(rows, lambda part: self._parse(part, dtype) is None)
            cut = row == len(self) - 1 and not self.ends_in_line_break
            self.refuse(row, f'"{layout}"' + " (is the file truncated?)" * cut)
        records = Records(self, rows, fields)
        if words[0].islower():
            records.require(fields["f0"] == words[0].encode(), f'"{layout}"')
        return records

    def _parse(self, rows: Indices, dtype: np.dtype[Any]) -> NDArray[Any] | None:
        if not len(rows):
            return np.zeros(0, dtype)
        starts = self._starts[rows[0] : rows[-1] + 2]
        block = self._bytes[starts[0] : starts[-1]]
        if len(rows) < len(starts) - 1:
            wanted = np.zeros(len(starts) - 1, bool)
            wanted[rows - rows[0]] = True
            block = block[np.repeat(wanted, np.diff(starts))]
        # NumPy passes over lines that hold only exotic spaces, which would shift the rows.
        if block.max() > ord("~") or ((block > ord("\f")) & (block < ord(" "))).any():
            return None
        try:
            stream = io.TextIOWrapper(io.BytesIO(block.tobytes()), "ascii")
            return np.loadtxt(stream, dtype, comments=None, ndmin=1)
        except ValueError:
            return None


@dataclass(frozen=True)
class Records:
    """Parsed lines of one kind."""

    lines: Lines
    rows: Indices
    fields: NDArray[Any]

    def require(self, holds: NDArray[np.bool_], expected: str) -> None:
        if not holds.all():
            self.lines.refuse(self.rows[holds.argmin()], expected)

    def indices(self, field: int, ids: range, what: str) -> Indices:
        """The position in `ids` of each record's field."""
        values: Indices = self.fields[f"f{field}"]
        inside = (values >= ids.start) & (values < ids.stop)
        self.require(inside, f"{what} from {ids.start} to {ids.stop - 1}")
        return values - ids.start

    def numbers(self, field: int) -> Floats:
        values: Floats = self.fields[f"f{field}"]
        self.require(np.isfinite(values), "a finite number")
        return values


def _first_failure(rows: Indices, fails: Callable[[Indices], bool]) -> int:
    """The first row that the parser refuses, found by bisection."""
    while len(rows) > 1:
        head, tail = np.array_split(rows, 2)
        rows = head if fails(head) else tail
    return int(rows[0])
