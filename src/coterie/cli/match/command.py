"""``coterie match``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import coterie
from coterie._base import extras, files
from coterie._base.errors import InputError
from coterie.cli.flags import (
    DECIMAL,
    ENCODING,
    SEED,
    VERBATIM,
    check_output,
    flag,
    number,
    write_each,
)
from coterie.cli.terminal import output
from coterie.formats.tables import TableStyle

_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
_COLUMNS = "The coordinates' titles or numbers, or auto. Once for both files, or once for each."
_SHEET = "The sheet of an .xlsx file with several. Once for both files, or once for each."
_PHOTOS = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
_TOLERANCE = "How far a true match may lie from its place, in TARGET's units. By default found."
_MOTIONS = (
    "translation, rigid (the default for points), similarity, affine, homography or deformable."
)
_PRIORITY = "Match the points with the highest of it first; of COLUMN:low or a mag, the lowest."

_SUITED = {
    "point files": "tolerance motion mirror priority features candidates row-by-row pin forbid "
    "time-limit columns name score plot warp",
    "photos": "tolerance motion mirror time-limit plot warp",
    "--scans": "voxel columns plot warp",
    "--graphs": "directed weight candidates pin time-limit",
}
"""The flags that suit only some kinds of input."""


def match(
    source: Annotated[str, Argument(metavar="SOURCE", help="A table, .npy, PLY, PCD or photo.")],
    target: Annotated[str, Argument(metavar="TARGET", help="The same, to find partners in.")],
    scans: Annotated[bool, Option("--scans", help="They are raw scans of surfaces.")] = False,
    graphs: Annotated[bool, Option("--graphs", help="They are tables of edges.")] = False,
    tolerance: Annotated[float | None, flag("T", _TOLERANCE, parser=number)] = None,
    motion: Annotated[str | None, flag("KIND", _MOTIONS)] = None,
    mirror: Annotated[bool, Option("--mirror", help="TARGET may be a mirror image.")] = False,
    priority: Annotated[list[str] | None, flag("COLUMN", _PRIORITY)] = None,
    features: Annotated[
        list[str] | None, flag("A,B,...", "Columns, such as colours, that partners have alike.")
    ] = None,
    voxel: Annotated[
        float | None, flag("SIZE", "Thin scans by this. By default found.", parser=number)
    ] = None,
    directed: Annotated[
        bool | None,
        Option("--directed/--undirected", help="How to read edges.", show_default=False),
    ] = None,
    weight: Annotated[list[str] | None, flag("COLUMN", "The edges' weights, or none.")] = None,
    candidates: Annotated[str | None, flag("TABLE", "The only pairs that may match.")] = None,
    row_by_row: Annotated[
        bool, Option("--row-by-row", help="Row k of SOURCE may match only row k of TARGET.")
    ] = False,
    pin: Annotated[list[str] | None, flag("A,B", "Match these two points. Repeatable.")] = None,
    forbid: Annotated[list[str] | None, flag("A,B", "Never match these. Repeatable.")] = None,
    time_limit: Annotated[
        float | None, flag("SECONDS", "Stop searching after this long.", parser=number)
    ] = None,
    seed: Annotated[int, SEED] = 0,
    columns: Annotated[list[str] | None, flag("X,Y[,Z]", _COLUMNS)] = None,
    name: Annotated[list[str] | None, flag("COLUMN", "The column of names, or none.")] = None,
    score: Annotated[str | None, flag("COLUMN", "The candidates' scores, or none.")] = None,
    sheet: Annotated[list[str] | None, flag("NAME", _SHEET)] = None,
    candidates_sheet: Annotated[str | None, flag("NAME", "The sheet of --candidates.")] = None,
    verbatim: Annotated[bool, VERBATIM] = False,
    encoding: Annotated[str, ENCODING] = "UTF-8",
    decimal: Annotated[str | None, DECIMAL] = None,
    save: Annotated[str | None, flag("PAIRS.csv", "Also write the pairs as a table.")] = None,
    plot: Annotated[str | None, flag("PICTURE", "Also draw them: PNG, JPEG, SVG or PDF.")] = None,
    warp: Annotated[str | None, flag("OUT", "Also write SOURCE, moved onto TARGET.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Pair the points of two files, scans or photos, or the nodes of two networks.

    Give a flag that names columns once for both files, or once for each.

    For points, --warp writes .csv, .npy or .ply; for a photo, PNG, JPEG or TIFF.
    """
    given = {
        key.replace("_", "-")
        for key, value in locals().items()
        if value is not None and (value is not False or key == "directed")
    }
    from coterie.cli.match import answers, inputs
    from coterie.formats.points import WRITTEN

    kind = _kind(given, inputs.are_photos(source, target))
    check_output("--save", save, (".csv",), [source, target, candidates])
    check_output("--plot", plot, _PICTURES, [source, target, candidates])
    check_output(
        "--warp", warp, _PHOTOS if kind == "photos" else WRITTEN, [source, target, candidates]
    )
    if warp is not None and Path(warp).resolve() in [Path(p).resolve() for p in (save, plot) if p]:
        raise InputError(f"--warp: {warp} is named for another output too")
    if plot is not None:
        extras.require("vision", "--plot")
    sheets = [*inputs.for_each_file(sheet or [], "--sheet"), candidates_sheet]
    *styles, style = (TableStyle(encoding, decimal, verbatim, title) for title in sheets)
    settings: dict[str, Any] = {"time_limit": time_limit, "seed": seed}
    if graphs:
        from coterie.cli.match.graphs import read_network, run

        weights = inputs.for_each_file(weight or [], "--weight")
        networks = [
            read_network(source, styles[0], weights[0]),
            read_network(target, styles[-1], weights[-1]),
        ]
        settings |= {"candidates": candidates, "pins": pin or [], "save": save, "as_json": as_json}
        run(networks, style, directed=directed, **settings)
        return
    settings |= {"tolerance": tolerance, "mirror": mirror}
    if kind == "photos":
        job, found = inputs.matched_photos(source, target, motion=motion, **settings)
    else:
        job = inputs.from_point_files(
            source,
            target,
            styles,
            columns=columns or [],
            names=name or [],
            priority=priority or [],
            features=features or [],
            scans=scans,
        )
        job = job.row_by_row() if row_by_row else job.with_candidates(candidates, style, score)
        settings["pinned"] = job.typed_pairs(pin or [], "--pin")
        settings["forbidden"] = job.typed_pairs(forbid or [], "--forbid")
        settings |= {
            key: getattr(job, key) for key in ("candidates", "scores", "priority", "features")
        }
        points = job.source.points, job.target.points
        try:
            if scans:
                found = coterie.match_scans(*points, voxel=voxel, seed=seed)
            else:
                job.check_size()
                found = coterie.match_points(*points, motion=motion or "rigid", **settings)
        except InputError as error:
            raise _naming_files(error, source, target) from error
    failures = write_each(
        (save, lambda path: files.write_bytes(path, answers.as_table(found, job).encode())),
        (plot, lambda path: answers.draw(path, found, job, (source, target))),
        (warp, lambda path: answers.write_warped(path, found, job, source)),
    )
    if as_json:
        output(answers.as_json(found, job))
    else:
        estimated = tolerance is None and kind == "point files"
        output(*answers.as_lines(found, job, mirror=mirror, found_tolerance=estimated))
    for failure in failures:
        raise failure


def _kind(given: set[str], photos: bool) -> str:
    """The kind of input, if the `given` flags suit it and each other."""
    kinds = [f"--{kind}" for kind in ("scans", "graphs") if kind in given] + ["photos"] * photos
    if len(kinds) > 1:
        raise InputError(f"expected one kind of input, found {' and '.join(kinds)}")
    kind = kinds[0] if kinds else "point files"
    for name in sorted(given - set(_SUITED[kind].split())):
        if others := [other for other, names in _SUITED.items() if name in names.split()]:
            raise InputError(f"--{name} is for {' or '.join(others)}, not for {kind}")
    if {"candidates", "row-by-row"} <= given:
        raise InputError("--candidates and --row-by-row both list the candidates; give only one")
    for name in () if "candidates" in given else sorted(given & {"score", "candidates-sheet"}):
        raise InputError(f"--{name} needs --candidates")
    return kind


def _naming_files(error: InputError, source: str, target: str) -> InputError:
    """With paths for the arguments `source` and `target`. An error that names none blames both."""
    if isinstance(error.parts[0], str):
        return InputError(f"{source} and {target}: ", *error.parts)
    paths = {"source": source, "target": target}
    return InputError(*(p if isinstance(p, str) else paths.get(p.name, p) for p in error.parts))
