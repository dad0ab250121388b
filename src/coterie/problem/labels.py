"""Arguments that carry their own labels, such as pandas objects, put into the items' order."""

import os
import unicodedata
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from coterie._base.arguments import real_array
from coterie._base.arrays import Indices, Rows
from coterie._base.errors import InputError
from coterie._base.messages import located
from coterie.problem.names import Names, checked_names, find, quoted

_NUMBER_THEM = "number the labels, as numpy.unique_inverse does"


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
    with located("the labels of the rows"):
        if _goes_by_name(values.index, names):
            values = values.iloc[_positions(values.index, names)]
    with located("the labels of the columns"):
        if columns and values.ndim == 2 and _goes_by_name(values.columns, names):
            values = values.iloc[:, _positions(values.columns, names)]
    return values


def _positions(index: Any, names: Names) -> Indices:
    """Where each name stands among labels that are all names."""
    positions = np.full(len(names), -1)
    positions[find(index.tolist(), names)] = np.arange(len(index))
    for item in np.flatnonzero(positions < 0)[:1]:
        raise InputError(f"expected every item's name, but {quoted(names[item])} is missing")
    return positions


def _goes_by_name(index: Any, names: Names) -> bool:
    """Whole numbers that are not all the names are taken for the row numbers of some table."""
    labels, known = index.tolist(), set(names)
    if not index.is_unique or labels == list(names):
        return False
    if index.name is None and labels == list(range(len(labels))) and known == set(labels):
        raise InputError(
            f"0 to {len(labels) - 1} could be row numbers or the items' names, which "
            "are in another order; give .to_numpy() to go by position, or .to_dict() by name"
        )
    if index.dtype.kind in "iu":
        return known == set(labels)
    # One misspelt label must not make all the others count by position.
    return not known.isdisjoint(labels)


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


def grouped(
    labels: Any, names: Names, place: str, remedy: str | None = _NUMBER_THEM
) -> tuple[list[Any], Rows]:
    """The distinct labels in order of appearance, and the items that have each.

    `labels` has one entry per item, or maps from names. None, "", NaN and NA are no label.
    `remedy` is for two labels that look like one. With None, they are two.
    """
    if isinstance(labels, Mapping) and not all(isinstance(v, Hashable) for v in labels.values()):
        raise InputError(f"{place}: expected a label for each name; sets go in at_most_one")
    labels = per_item(labels, names, None)
    if isinstance(labels, str | set) or not isinstance(labels, Iterable):
        raise InputError(f"{place}: expected one label per item, found a {type(labels).__name__}")
    listed = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    try:
        present = [label for label in dict.fromkeys(listed) if not is_missing(label)]
    except TypeError:
        item = next((k for k, label in enumerate(listed) if not isinstance(label, Hashable)), 0)
        raise InputError(
            f"{place}[{item}]: expected a label, found {listed[item]!r}; sets go in at_most_one"
        ) from None
    if len(listed) != len(names):
        raise InputError(
            f"{place}: expected {len(names)} labels, one per item, found {len(listed)}"
        )
    if remedy:
        _check_spelling(present, place, remedy)
    numbers = {label: k for k, label in enumerate(present)}
    groups = np.array([numbers.get(label, -1) for label in listed], np.int64)
    items = np.flatnonzero(groups >= 0)
    return present, Rows.from_entries(len(present), groups[items], items)


def is_missing(label: Any) -> bool:
    """NaN and NaT differ from themselves, and pandas's NA does not know whether it does."""
    same = label == label
    return label is None or not isinstance(same, bool | np.bool_) or not same or label == ""


def _check_spelling(labels: list[Any], place: str, remedy: str) -> None:
    """Two spellings of one label would let two of its items past a hard rule."""
    if set(map(type, labels)) <= {int}:
        return
    seen: dict[str, Any] = {}
    for label in labels:
        plain = unicodedata.normalize("NFKC", " ".join(str(label).split())).casefold()
        if (first := seen.setdefault(plain, label)) is not label:
            raise InputError(
                f"{place}: {first!r} and {label!r} look like one label; spell them alike or, if "
                f"they are two, {remedy}"
            )
