"""From the files and flags of ``coterie match`` to the arguments of `match_points`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from coterie._base import extras
from coterie._base.arrays import Floats, Indices
from coterie._base.errors import InputError
from coterie._base.image_suffixes import SUFFIXES
from coterie._base.messages import located
from coterie.cli.flags import comma_separated
from coterie.formats.candidate_table import read_candidates
from coterie.formats.names import NameLookup
from coterie.formats.point_table import PointFile
from coterie.formats.points import read_points
from coterie.formats.tables import TableStyle
from coterie.matching.points.arguments import by_titles

if TYPE_CHECKING:
    from coterie._base.images import Pixels


class Job(NamedTuple):
    source: PointFile
    target: PointFile
    tolerance: float
    motion: str
    candidates: Indices | None = None
    scores: Floats | None = None
    photos: tuple[Pixels, Pixels] | None = None

    def row_by_row(self) -> Job:
        count, other = len(self.source.points), len(self.target.points)
        if count != other:
            raise InputError(
                f"--row-by-row: expected equally many points, found {count} and {other}"
            )
        return self._replace(candidates=np.arange(count).repeat(2).reshape(-1, 2))

    def with_candidates(self, path: str | None, style: TableStyle, score: str | None) -> Job:
        if path is None:
            return self
        candidates, scores = read_candidates(path, style, *self._known(), score)
        return self._replace(candidates=candidates, scores=scores)

    def typed_pairs(self, texts: list[str], flag: str) -> list[list[int]]:
        known = self._known() if texts else ()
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

    def _known(self) -> tuple[NameLookup, NameLookup]:
        for ids in filter(None, (self.source.other_ids, self.target.other_ids)):
            raise InputError(
                f"a point's number could be its position from 0 or its value in {ids}; "
                "say which with --name none or --name COLUMN"
            )
        return NameLookup(self.source.names), NameLookup(self.target.names)


def are_photos(source: str, target: str) -> bool:
    first, second = (path.lower().endswith(SUFFIXES) for path in (source, target))
    if first != second:
        photo, other = (source, target) if first else (target, source)
        raise InputError(f"expected two photos or two point files; {photo} is a photo, {other} not")
    return first


def from_point_files(
    source: str,
    target: str,
    tolerance: float | None,
    style: TableStyle,
    columns: list[str],
    names: list[str],
) -> Job:
    titles, named = _for_each_file(columns, "--columns"), _for_each_file(names, "--name")
    first = read_points(source, style, _titles(titles[0]), named[0])
    second = read_points(target, style, _titles(titles[-1]), named[-1])
    if first.points.size and second.points.size and len(first.points.T) != len(second.points.T):
        raise InputError(
            f"{target}: expected {len(first.points.T)} coordinates a point as in {source}, "
            f"found {len(second.points.T)}; the sets must have the same dimension, and "
            "--columns, given once for each file, picks a table's coordinates"
        )
    if tolerance is None:
        raise InputError(
            f"--tolerance is needed: how far a true match may lie from its place, in the units of "
            f"{target}. About three times the noise in a coordinate suits."
        )
    second = second._replace(points=by_titles(second.points, second.titles, first.titles))
    return Job(first, second, tolerance, "rigid")


def _for_each_file(values: list[str], flag: str) -> list[str | None]:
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


def from_photos(source: str, target: str, tolerance: float | None, *, mirror: bool) -> Job:
    extras.require("vision", "Matching photos")
    from coterie._base.images import read_image
    from coterie.matching.photos import keypoints

    photos = read_image(source), read_image(target)
    found = keypoints(*photos, mirror=mirror)
    first, second = (PointFile(points, range(len(points))) for points in found[:2])
    tolerance = found.tolerance if tolerance is None else tolerance
    return Job(first, second, tolerance, "deformable", found.candidates, found.scores, photos)
