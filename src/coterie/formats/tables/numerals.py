"""Numbers written with a decimal point or a decimal comma, and perhaps thousands separators."""

import math
import re

MARKS = {"point": ".", "comma": ","}

_MINUS = "\N{MINUS SIGN}"
_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_MISSING = {"nan", "inf", "-inf", "na", "n/a", "#n/a", "null", "none", "-", "?"}
_MISSING |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?"}
_CURRENCIES = "$€£¥₹"


def _pattern(mark: str, separator: str) -> re.Pattern[str]:
    # One number has one kind of separator, so the comma of "512 391,573" can only be decimal.
    grouped = rf"[1-9]\d{{0,2}}([{separator}{_SPACERS}])\d{{3}}(?:\1\d{{3}})*"
    digits = rf"(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+{_MINUS}]?(?:{digits})(?:[eE][-+]?\d+)?")


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_TO_PYTHON = {
    "point": str.maketrans(_MINUS, "-", "," + _SPACERS),
    "comma": str.maketrans(_MINUS + ",", "-.", "." + _SPACERS),
}


def parse(cell: str, decimal: str) -> float:
    """The number in a cell, or NaN if it holds none under this decimal mark."""
    if not _PATTERNS[decimal].fullmatch(cell):
        return math.nan
    return float(cell.translate(_TO_PYTHON[decimal]))


def without_currency(cells: list[str]) -> list[str]:
    """Without the sign that stands before or after amounts, if all of them have the same."""
    text = "".join(cells)
    if len(signs := [sign for sign in _CURRENCIES if sign in text]) != 1:
        return cells
    sign = re.compile(rf"^([-+{_MINUS}]?)[{signs[0]}]\s*|\s*[{signs[0]}]$")
    bare = (sign.sub(r"\1", cell) if signs[0] in cell else cell for cell in cells)
    return [new if readings(new) else old for old, new in zip(cells, bare, strict=True)]


def readings(cell: str) -> list[str]:
    """The decimal marks under which the cell is a number."""
    return [decimal for decimal, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]


def is_numeric(cell: str) -> bool:
    """Whether a cell is a number or stands for a missing one, and so is no heading."""
    return bool(readings(cell)) or cell.casefold() in _MISSING
