"""From the bytes of a table to rows of cells."""

import csv
import io
import re
import unicodedata
from itertools import dropwhile, islice

from coterie.errors import InputError
from coterie.formats.tables.table import Table, TableStyle

_SAMPLE = 50
_COMMENT = re.compile(r"[#%](\s|$)|\s*$")
"""A space must follow the sign: ``#python`` is a name."""

_EVIDENCE = {
    "\t": re.compile(r"(?<![,;])\t"),
    ";": re.compile(";"),
    ",": re.compile(r"(?<!\d),|,(?!\d)"),
    "|": re.compile(r"\|"),
}
"""What shows that a line uses each delimiter; a comma between digits may be a decimal mark.

Ties go to the earlier one, because cells hold commas more often than tabs or semicolons.
"""


def read_table(content: bytes, place: str, style: TableStyle, limit: int | None = None) -> Table:
    """The rows that hold anything, up to `limit`, with the spaces around each cell removed."""
    lines = io.StringIO(decoded(content, place, style.encoding), newline="").readlines()
    body = list(dropwhile(_COMMENT.match, lines))
    skipped = len(lines) - len(body)
    delimiter = _delimiter(list(islice(filter(str.strip, body), _SAMPLE)))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    numbers: list[int] = []
    line = skipped + 1
    try:
        for cells in reader:
            row = list(map(str.strip, cells))
            while row and not row[-1]:
                row.pop()
            if row:
                rows.append(row)
                numbers.append(line)
            if len(rows) == limit:
                break
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{place}, line {line}: a stray quote or a huge cell ({error})") from error
    if not rows:
        raise InputError(f"{place}: expected a table, found no rows")
    if not any(row[0] for row in rows):
        margin = min(next(k for k, cell in enumerate(row) if cell) for row in rows)
        rows = [row[margin:] for row in rows]
    comments = [line[1:].strip() for line in lines[:skipped] if line[1:].strip()]
    return Table(place, rows, numbers, delimiter, style.decimal, comments=comments)


def decoded(content: bytes, place: str, encoding: str) -> str:
    remedy = (
        "save it as CSV in UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252"
    )
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f'encoding: expected a name such as cp1252, found "{encoding}"') from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{place}, line {line}: not {encoding} text; {remedy}") from error
    if "\0" in text:
        raise InputError(f"{place}: not {encoding} text, as it holds zero bytes; {remedy}")
    # An accent may be stored as one character or two; names that look equal must be equal.
    return unicodedata.normalize("NFC", text.removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}"))


def _delimiter(sample: list[str]) -> str:
    bare = [re.sub(r'"[^"]*"', "x", line).strip() for line in sample]
    votes = {
        mark: sum(bool(sign.search(line)) for line in bare) for mark, sign in _EVIDENCE.items()
    }
    best = max(votes, key=votes.__getitem__)
    if votes[best]:
        return best
    spaced = all(" " in line and "," not in line for line in bare)
    return " " if spaced else ","
