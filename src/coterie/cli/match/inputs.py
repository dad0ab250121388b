"""From the files and flags of ``coterie match`` to the arguments of `match_points`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import coterie
from coterie._base import extras
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import Argument, InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import located
from coterie.cli.flags import comma_separated
from coterie.formats.candidate_table import read_candidates
from coterie.formats.names import NameLookup
from coterie.formats.point_table import PointFile
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle
from coterie.matching import Matching
from coterie.matching.points.arguments import by_titles, check_raw_size

if TYPE_CHECKING:
    from coterie._base.images import Pixels

_MAGNITUDE = re.compile(r"(?i)(?<![a-z])[a-z]{0,2}mag(nitude)?(?![a-z])")
"""A star's magnitude falls as it gets brighter."""


class MatchInputs(NamedTuple):
    source: PointFile
    target: PointFile
    candidates: Indices | None = None
    scores: Floats | None = None
    photos: tuple[Pixels, Pixels] | None = None
    priority: tuple[Floats, Floats] | None = None
    features: tuple[Floats, Floats] | None = None

    def check_size(self) -> None:
        """As `match_points` does, but with the command's own way to match scans."""
        if self.candidates is None and self.priority is None:
            sizes = len(self.source.points), len(self.target.points)
            check_raw_size(*sizes, Argument("source"), " and ", Argument("target"), scans="--scans")

    def row_by_row(self) -> MatchInputs:
        count, other = len(self.source.points), len(self.target.points)
        if count != other:
            raise InputError(
                f"--row-by-row: expected equally many points, found {count} and {other}"
            )
        return self._replace(candidates=np.arange(count).repeat(2).reshape(-1, 2))

    def with_candidates(
        self, path: str | None, style: TableStyle, score: str | None
    ) -> MatchInputs:
        if path is None:
            return self
        candidates, scores = read_candidates(path, style, *self._known(), score)
        return self._replace(candidates=candidates, scores=scores)

    def typed_pairs(self, texts: list[str], flag: str) -> list[list[int]]:
        return typed_pairs(texts, flag, self._known() if texts else ())

    def _known(self) -> tuple[NameLookup, NameLookup]:
        for ids in filter(None, (self.source.other_ids, self.target.other_ids)):
            raise InputError(
                f"a point's number could be its position from 0 or its value in {ids}; "
                "say which with --name none or --name COLUMN"
            )
        return NameLookup(self.source.names), NameLookup(self.target.names)


def typed_pairs(texts: list[str], flag: str, known: Sequence[NameLookup]) -> list[list[int]]:
    pairs: list[list[int]] = []
    for text in texts:
        if len(names := comma_separated(text)) != 2:
            raise InputError(
                f'{flag}: expected a source point and a target point, as in a,b, found "{text}"'
            )
        pairs.append([])
        for side, name, own in zip(("SOURCE", "TARGET"), names, known, strict=True):
            with located(f"{flag} {text}, in {side}"):
                pairs[-1].append(own.index(name))
    return pairs


def are_photos(source: str, target: str) -> bool:
    first, second = (path.lower().endswith(SUFFIXES) for path in (source, target))
    if first != second:
        photo, other = (source, target) if first else (target, source)
        raise InputError(f"expected two photos or two point files; {photo} is a photo, {other} not")
    return first


def from_point_files(
    source: str,
    target: str,
    styles: list[TableStyle],
    *,
    columns: list[str],
    names: list[str],
    priority: list[str],
    features: list[str],
    scans: bool,
) -> MatchInputs:
    titles, named = for_each_file(columns, "--columns"), for_each_file(names, "--name")
    ranked, described = for_each_file(priority, "--priority"), for_each_file(features, "--features")
    found, orders, tables = [], [], []
    for path, k in ((source, 0), (target, -1)):
        title, sign = _priority(ranked[k] or "auto")
        values = [(title, "priority")] * bool(priority)
        values += [(own, "features") for own in comma_separated(described[k] or "auto") if features]
        found.append(
            read_points(path, styles[k], _titles(titles[k]), named[k], values=values, scan=scans)
        )
        if (table := found[-1].values) is not None:
            orders.append(sign * table[:, :1])
            tables.append(table[:, bool(priority) :])
    first, second = found
    if first.points.size and second.points.size and len(first.points.T) != len(second.points.T):
        raise InputError(
            f"{target}: expected {len(first.points.T)} coordinates a point as in {source}, "
            f"found {len(second.points.T)}; the sets must have the same dimension, and "
            "--columns, given once for each file, picks a table's coordinates"
        )
    second = second._replace(points=by_titles(second.points, second.titles, first.titles))
    return MatchInputs(
        first,
        second,
        priority=(orders[0], orders[1]) if priority else None,
        features=(tables[0], tables[1]) if features else None,
    )


def _priority(text: str) -> tuple[str, int]:
    """The column, and -1 if its lowest numbers come first."""
    title, _, end = text.rpartition(":")
    if title and end.lower() in ("low", "high"):
        return title, -1 if end.lower() == "low" else 1
    return text, -1 if _MAGNITUDE.search(text) else 1


def for_each_file(values: list[str], flag: str) -> list[str | None]:
    """None for ``auto``, which leaves one of the two files to be recognised."""
    if len(values) > 2:
        raise InputError(f"{flag}: expected it once for both files, or once for each")
    return [None if value.lower() == "auto" else value for value in values or ["auto"]]


def _titles(text: str | None) -> list[str] | None:
    if text is None:
        return None
    titles = comma_separated(text)
    if not (all(titles) and len(set(titles)) == len(titles) in (2, 3)):
        raise InputError(f'--columns: expected two or three, as in ra,dec, found "{text}"')
    return titles


def matched_photos(source: str, target: str, **settings: Any) -> tuple[MatchInputs, Matching]:
    extras.require("vision", "Matching photos")
    from coterie._base.images import read_image

    photos = read_image(source), read_image(target)
    match = coterie.match_photos(*photos, **settings)
    first, second = (PointFile(points, range(len(points))) for points in match.keypoints or ())
    return MatchInputs(first, second, photos=photos), match
