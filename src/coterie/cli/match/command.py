"""``coterie match``."""

from typing import Annotated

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
_MOTIONS = "translation, rigid, similarity or deformable. By default rigid; for photos, deformable."


def match(
    source: Annotated[str, Argument(metavar="SOURCE", help="A table, .npy, PLY, or a photo.")],
    target: Annotated[str, Argument(metavar="TARGET", help="The same, to find partners in.")],
    tolerance: Annotated[
        float | None,
        flag("T", "How far a true match may lie from its place, in TARGET's units.", parser=number),
    ] = None,
    motion: Annotated[str | None, flag("KIND", _MOTIONS)] = None,
    mirror: Annotated[bool, Option("--mirror", help="TARGET may be a mirror image.")] = False,
    candidates: Annotated[str | None, flag("TABLE", "The only pairs that may match.")] = None,
    row_by_row: Annotated[
        bool, Option("--row-by-row", help="Row k of SOURCE may match only row k of TARGET.")
    ] = False,
    pin: Annotated[list[str] | None, flag("A,B", "Match these two points. Repeatable.")] = None,
    forbid: Annotated[list[str] | None, flag("A,B", "Never match these. Repeatable.")] = None,
    seed: Annotated[int, SEED] = 0,
    columns: Annotated[list[str] | None, flag("X,Y[,Z]", _COLUMNS)] = None,
    name: Annotated[list[str] | None, flag("COLUMN", "The names, auto, or none. Likewise.")] = None,
    score: Annotated[str | None, flag("COLUMN", "The candidates' scores, or none.")] = None,
    verbatim: Annotated[bool, VERBATIM] = False,
    encoding: Annotated[str, ENCODING] = "UTF-8",
    decimal: Annotated[str | None, DECIMAL] = None,
    save: Annotated[str | None, flag("PAIRS.csv", "Also write the pairs as a table.")] = None,
    plot: Annotated[str | None, flag("PICTURE", "Also draw them: PNG, JPEG, SVG or PDF.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Pair the points of two files, or of two photos, when some have no partner."""
    from coterie.cli.match import answers, inputs
    from coterie.matching.points.arguments import checked_motion

    check_output("--save", save, (".csv",), [source, target, candidates])
    check_output("--plot", plot, _PICTURES, [source, target, candidates])
    if plot is not None:
        extras.require("vision", "--plot")
    if candidates is not None and row_by_row:
        raise InputError("--candidates and --row-by-row both list the candidates; give only one")
    if candidates is None and score is not None:
        raise InputError("--score needs --candidates")
    style = TableStyle(encoding, decimal, verbatim)
    if inputs.are_photos(source, target):
        if candidates or row_by_row or pin or forbid or columns or name:
            flags = "--candidates, --row-by-row, --pin, --forbid, --columns and --name"
            raise InputError(f"{flags} are for point files, not for photos")
        job = inputs.from_photos(source, target, tolerance, mirror=mirror)
    else:
        job = inputs.from_point_files(source, target, tolerance, style, columns or [], name or [])
        job = job.row_by_row() if row_by_row else job.with_candidates(candidates, style, score)
    job = job._replace(motion=checked_motion(motion or job.motion, mirror=mirror))
    pinned = job.typed_pairs(pin or [], "--pin")
    forbidden = job.typed_pairs(forbid or [], "--forbid")
    try:
        found = coterie.match_points(
            job.source.points,
            job.target.points,
            tolerance=job.tolerance,
            motion=job.motion,
            candidates=job.candidates,
            scores=job.scores,
            pinned=pinned,
            forbidden=forbidden,
            mirror=mirror,
            seed=seed,
        )
    except InputError as error:
        raise _naming_files(error, source, target) from error
    failures = write_each(
        (save, lambda path: files.write_bytes(path, answers.as_table(found, job).encode())),
        (plot, lambda path: answers.draw(path, found, job, (source, target))),
    )
    lines = [answers.as_json(found, job)] if as_json else answers.as_lines(found, job, mirror)
    output(*lines)
    for failure in failures:
        raise failure


def _naming_files(error: InputError, source: str, target: str) -> InputError:
    """With paths for the arguments `source` and `target`. An error that names none blames both."""
    if isinstance(error.parts[0], str):
        return InputError(f"{source} and {target}: ", *error.parts)
    paths = {"source": source, "target": target}
    return InputError(*(p if isinstance(p, str) else paths.get(p.name, p) for p in error.parts))
