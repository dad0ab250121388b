"""The one reader for tables, as people and spreadsheets write them."""

from coterie.formats.tables.numerals import is_numeric
from coterie.formats.tables.splitting import read_table, read_top
from coterie.formats.tables.table import (
    Table,
    TableStyle,
    TypedCell,
    has_headings,
    heading,
    is_untitled,
)
from coterie.formats.tables.workbook import is_workbook

__all__ = [
    "Table",
    "TableStyle",
    "TypedCell",
    "has_headings",
    "heading",
    "is_numeric",
    "is_untitled",
    "is_workbook",
    "read_table",
    "read_top",
]
