"""Coordinates that go by title, as in tables and data frames."""

from collections.abc import Sequence

from coterie._base.arrays import Floats


def by_titles(points: Floats, titles: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The columns in the `wanted` order, if they have just those titles; otherwise as they are."""
    if set(titles) != set(wanted) or not len(set(titles)) == len(titles) == points.shape[-1] > 0:
        return points
    return points.take([titles.index(title) for title in wanted], axis=1)
