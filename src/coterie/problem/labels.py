"""Arguments that carry their own labels, such as pandas objects, put into the items' order."""

import os
from collections.abc import Mapping
from typing import Any

from coterie.errors import InputError
from coterie.problem.arguments import real_array
from coterie.problem.names import Names, checked_names, find


def own_names(values: Any) -> list[Any] | None:
    """The row labels of a pandas object, if they are distinct and more than its row numbers."""
    if not hasattr(values, "loc") or not values.index.is_unique:
        return None
    labels: list[Any] = values.index.tolist()
    return None if labels == list(range(len(labels))) else labels


def in_order(values: Any, names: Names, *, columns: bool = True) -> Any:
    """`values`, with the rows and columns that are labelled by `names` in that order.

    Other labels say nothing about the items, so there position counts.
    """
    if not hasattr(values, "loc") or isinstance(names, range):
        return values
    if set(own_names(values) or ()) == set(names):
        values = values.iloc[find(names, values.index.tolist())]
    if columns and values.ndim == 2 and set(own_names(values.T) or ()) == set(names):
        values = values.iloc[:, find(names, values.columns.tolist())]
    return values


def named_matrix(matrix: Any, names: Any, place: str) -> tuple[Names, Any]:
    """The names, as given or else the matrix's own, and the matrix in their order."""
    if not hasattr(matrix, "shape"):
        matrix = real_array(matrix, place)
    if not matrix.shape:
        raise InputError(f"{place}: expected a square matrix, found a single number")
    checked = checked_names(own_names(matrix) if names is None else names, matrix.shape[0])
    return checked, in_order(matrix, checked)


def named_rows(table: Any, names: Any, place: str) -> tuple[Names, Any]:
    """As `named_matrix`, for a table whose columns are not items."""
    if isinstance(table, str | os.PathLike):
        raise InputError(f"{place}: expected an array, found a path; numpy.load reads a .npy file")
    if not hasattr(table, "shape"):
        table = real_array(table, place)
    if not table.shape:
        raise InputError(f"{place}: expected one row of numbers per item, found {table.item()!r}")
    checked = checked_names(own_names(table) if names is None else names, table.shape[0])
    return checked, in_order(table, checked, columns=False)


def per_item(values: Any, names: Names, missing: Any) -> Any:
    """One value per item, from a sequence, a pandas series or a mapping from names."""
    if not isinstance(values, Mapping):
        return in_order(values, names)
    listed = [missing] * len(names)
    for item, value in zip(find(values, names), values.values(), strict=True):
        listed[item] = value
    return listed
