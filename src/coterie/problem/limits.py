"""Budgets and quotas, as a caller states them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from coterie._base.arguments import finite_number, whole_number
from coterie._base.errors import InputError


@dataclass(frozen=True, eq=False)
class Budget:
    """The costs of the chosen items sum to within these limits.

    Numbers count as the decimals that they print as: 0.1 and 0.2 fit a budget of 0.3.

    Parameters
    ----------
    costs
        One number per item, of any sign: a sequence, a pandas series or a mapping from names.
    at_most, at_least
        The limits, which may be met exactly. Give either or both.
    name
        What messages call the sum. By default, a pandas series's own name.
    """

    costs: Any
    _: KW_ONLY
    at_most: float | None = None
    at_least: float | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        for place, limit in _stated(self).items():
            finite_number(limit, place)


@dataclass(frozen=True, eq=False)
class Quota:
    """So many of the chosen items have each label.

    Parameters
    ----------
    labels
        One label per item: a sequence, a pandas series or a mapping from names. None, "", NaN and
        pandas's NA mean no label.
    at_most, at_least
        One number for every label, or a mapping from some labels to numbers. Give either or both.
    name
        What messages call the labels. By default, a pandas series's own name.
    """

    labels: Any
    _: KW_ONLY
    at_most: int | Mapping[Any, int] | None = None
    at_least: int | Mapping[Any, int] | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        for place, limit in _stated(self).items():
            if hasattr(limit, "items"):
                for label, number in limit.items():
                    whole_number(number, f"{place}[{label!r}]")
            else:
                whole_number(limit, place)


def _stated(rule: Budget | Quota) -> dict[str, Any]:
    limits = {"at_most": rule.at_most, "at_least": rule.at_least}
    if rule.at_most is None and rule.at_least is None:
        raise InputError(
            f"{type(rule).__name__}: expected at_most, at_least or both, found neither"
        )
    return {place: limit for place, limit in limits.items() if limit is not None}
