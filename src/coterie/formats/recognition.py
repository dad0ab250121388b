"""Which format a file has, from its name and its first lines."""

import codecs
import re
from pathlib import PurePath

from coterie._base.errors import Argument, InputError
from coterie._base.limits import LimitError
from coterie._base.messages import shown
from coterie._base.text import decoded
from coterie.formats import dimacs, edges, items, matrix_table, numpy_files, triplets
from coterie.formats.tables import Table, TableStyle, is_numeric, read_top

_SUFFIXES = {
    ".mis": "dimacs-mis",
    ".sparse": "qubo",
    ".qubo": "qubo",
    ".qap": "qaplib",
    ".gr": "pace",
    ".lp": "lp",
    ".mps": "mps",
    ".edges": "edges",
    ".edgelist": "edges",
}
"""Suffixes that decide the format, since its content looks like another's."""

_LAST_RESORT = {".clq": "dimacs", ".wclq": "dimacs", ".dd": "dd", ".json": "json"}
"""Used if the content is not recognised, so that the right parser reports the damage."""

_SAMPLE_ROWS = 50
_LP_END = re.compile(rb"(?im)^\s*end\s*$")


def recognise(
    content: bytes, place: str, style: TableStyle, likely: str | None, sheet: Table | None
) -> str:
    """The name of the format. A file that could be in several gets an error, not a guess.

    `likely` is "edges" or "items" if the user named a column of such a table, and "graph" if a cut
    or an independent set is sought. `sheet` is the table, if the file is a workbook.
    """
    suffixes = [s for s in PurePath(place.lower()).suffixes if s not in (".gz", ".b", ".txt")]
    suffix = suffixes[-1] if suffixes else ""
    if not sheet and (
        content.startswith(numpy_files.MAGIC) or triplets.MATRIX_MARKET.match(content)
    ):
        return "matrix"
    if suffix in (".npy", ".npz", ".mtx"):
        raise InputError(f"{place}: does not start as a {suffix} file does")
    graph, likely = likely == "graph", None if likely == "graph" else likely
    if sheet or suffix in (".csv", ".tsv") or likely:
        top = sheet and sheet.subset(range(min(len(sheet.rows), _SAMPLE_ROWS)))
        table = top or read_top(content, place, style, _SAMPLE_ROWS)
        if (found := _table_format(table, likely)) or (graph and table.width == 2):
            return found or "edges"
        raise InputError(
            f"{place}: cannot tell what a table holds that starts with "
            f"{', '.join(map(shown, table.without_title().rows[0][:20]))} and has a row "
            f"{shown(table.rows[-1][0])}; for pairs give ",
            *(Argument("format", "edges"), " or ", Argument("format", "matrix"), ", and for "),
            *("items ", Argument("score", ...), " or ", Argument("format", "items")),
        )
    opening = _by_opening(content, suffix, graph)
    if graph and opening == "gset":
        return opening
    if (found := _SUFFIXES.get(suffix) or opening) == "gset":
        raise InputError(
            f"{place}: cannot tell the format, as Gset and QUBO files look alike; give ",
            *(Argument("cut", True), " or ", Argument("format", "qubo")),
        )
    if found := found or _LAST_RESORT.get(suffix) or _unnamed_table_format(content, place, style):
        return found
    # Where the file is not text in this encoding, that is the thing to put right first.
    decoded(content, place, style.encoding)
    raise InputError(f"{place}: cannot tell the format; name it with ", Argument("format", ...))


def _by_opening(content: bytes, suffix: str, graph: bool) -> str | None:
    content = content.removeprefix(codecs.BOM_UTF8)
    if dimacs.BINARY_START.match(content):
        return "dimacs"
    lines = [line.strip() for line in content[: 2**18].splitlines()]
    head = b"\n".join(line for line in lines if not re.match(rb"$|c\s|c$|[#%]", line)) + b"\n"
    if re.match(rb"p\s+(?i:edges?|col|clq)\s+\d", head):
        return "dimacs"
    if re.match(rb"p\s+t[dw]\s+\d", head):
        return "pace"
    if re.match(rb"(\\.*\n)*(?i:m(ax|in)(imi[sz]e|imum)?)\s", head) and _LP_END.search(content):
        return "lp"
    if re.match(rb"(\*.*\n)*(NAME.*\n)?(\*.*\n)*(OBJSENSE\s|ROWS\n)", head):
        return "mps"
    if re.match(rb"p([ \t]+\d+){4}\n|gm\s+\d+\s+\d+\n", head):
        return "dd"
    if re.match(rb"p\s+qubo\s|\d+\n\d+[ \t]+\d+\n\d+[ \t]+\d+[ \t]+\S+\n", head):
        return "qubo"
    if re.match(rb'\{\s*"', head):
        return "json"
    if re.match(rb"\d+[ \t]+\d+\n\d+[ \t]+\d+[ \t]+\S+\n", head):
        # Max-cut files look just like QUBO ones, but have no diagonal.
        if re.search(rb"\n0[ \t]", head):
            return "mdplib"
        return "qubo" if re.search(rb"\n(\d+)[ \t]+\1[ \t]", head) else "gset"
    counts = re.match(rb"(\d{1,9})[ \t]+(\d{1,9})\n((?:\d{1,9}[ \t]+\d{1,9}\n)+)", head)
    if graph and counts:  # The first line is a header, and no edge, if the others bear it out.
        edge_count = len(re.findall(rb"(?m)^[ \t]*\d", content)) - 1
        if edge_count == int(counts[2]) and max(map(int, counts[3].split())) <= int(counts[1]):
            return "gset"
    if size := re.match(rb"([1-9]\d{0,3})([ \t]+\d+)*\n(?=[-\d.eE+ \t]+\n)", head):
        entries = len(re.sub(rb"(?m)^[c#%].*", b"", content).split()) - len(size[0].split())
        # A lone count marks a damaged file too, which its own parser explains best.
        damaged = size[2] is None and suffix == ".dat"
        return "qaplib" if damaged or entries == 2 * int(size[1]) ** 2 > 2 else None
    return None


def _unnamed_table_format(content: bytes, place: str, style: TableStyle) -> str | None:
    """The format of a table not named .csv or .tsv, which needs a header or rows of one length."""
    try:
        table = read_top(content, place, style, _SAMPLE_ROWS)
        regular = len(table.rows) > 1 and len(set(map(len, table.rows))) == 1
        headed = edges.known_header(table) is not None or items.has_own_header(table)
        return _table_format(table) if regular or headed else None
    except LimitError:
        raise
    except InputError:
        return None


def _table_format(table: Table, likely: str | None = None) -> str | None:
    if edges.names_both_ends(table) or edges.has_attributes(table):
        return "edges"
    if (own := items.has_own_header(table)) or likely:
        return "items" if own else likely
    found = _edges_or_matrix(table)
    # Under "name,role,score", the second column could hold partners or a remark.
    return None if found == "edges" and items.could_be_meant(table) else found


def _edges_or_matrix(table: Table) -> str | None:
    if edges.known_header(table) is not None:
        return "edges"
    table = table.without_title()
    seconds = table.cells(1)[1:] or table.cells(1)
    if sum(map(_vote_for_names, seconds)) > 0:
        return "edges"
    if table.width > 3:
        return "matrix"
    if table.width < 2:
        return None
    if len(table.rows) > 4:
        return "edges" if all(map(str.isalnum, seconds)) else None
    # So few numbers may be a small matrix, or a few pairs of numbered items.
    body, columns = matrix_table.layout(table)
    pairs = {frozenset(row[:2]) for row in body.rows if all(map(str.isdecimal, row[:2]))}
    like_pairs = len(pairs) == len(body.rows) and all(len(pair) == 2 for pair in pairs)
    square = len(body.rows) == len(columns)
    return "matrix" if square and (columns.start or not like_pairs) else None


def _vote_for_names(cell: str) -> int:
    """1 for ``ana`` or ``007``, -1 for a number, and 0 for ``NA``, which could be either."""
    if cell and (not is_numeric(cell) or re.match(r"0\d", cell)):
        return 1
    return -any(map(str.isdigit, cell))
