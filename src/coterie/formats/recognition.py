"""Which format a file has, from its name and its first lines."""

import codecs
import re
from pathlib import PurePath

from coterie.errors import InputError
from coterie.formats.dimacs import BINARY_START

_SUFFIXES = {
    ".clq": "dimacs",
    ".wclq": "dimacs",
    ".mis": "dimacs-mis",
    ".dd": "dd",
    ".sparse": "qubo",
    ".qubo": "qubo",
}


def recognise(content: bytes, place: str) -> str:
    """The name of the format. A file that could be in several gets an error, not a guess."""
    suffixes = [s for s in PurePath(place.lower()).suffixes if s not in (".gz", ".b", ".txt")]
    if suffixes and suffixes[-1] in _SUFFIXES:
        return _SUFFIXES[suffixes[-1]]
    content = content.removeprefix(codecs.BOM_UTF8)
    head = re.sub(rb"(?m)^[ \t]*(c([ \t].*)?|[#%].*)?\r?\n", b"", content[: 2**16]).lstrip()
    if BINARY_START.match(content) or re.match(rb"p\s+(?i:edges?|col|clq)\s", head):
        return "dimacs"
    if re.match(rb"p(\s+\d+){4}\s|gm\s+\d+\s+\d+\s", head):
        return "dd"
    if re.match(rb"\d+[ \t]+\d+\s*\n\s*0[ \t]", head):
        return "mdplib"
    raise InputError(f"{place}: cannot tell the format; name it with --format")
