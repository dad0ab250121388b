"""Text in a table that a spreadsheet will open."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"['\s]*[=+\-@]")


def csv_line(row: Iterable[object]) -> str:
    """Numbers as they are, and text in quotes and safe from being run."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """The reverse of `as_text`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
