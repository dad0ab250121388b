"""What ``coterie detect`` does with each image."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from coterie._base import files
from coterie._base.errors import InputError
from coterie._base.images import read_image
from coterie.cli.detector.outputs import Pictures
from coterie.cli.detector.sources import Source
from coterie.formats.annotations.results import Searched
from coterie.parts.checks import size_fault
from coterie.parts.searching import Outcome, Search
from coterie.parts.workers import Workers


def searched(
    search: Search,
    sources: Sequence[Source],
    workers: Workers,
    pictures: Pictures | None,
    least_drawn: float,
) -> Iterator[Searched | str]:
    """What was found in each image, or else what is wrong with it."""

    def finish(task: tuple[Source, Outcome]) -> Searched | str:
        source, outcome = task
        if isinstance(outcome, InputError):
            return str(outcome)
        found, size = outcome
        if fault := size_fault(source.path, source.size, size):
            return fault
        if pictures:
            from coterie.report.drawing import draw_detections, encoded

            path = pictures.path(source.path)
            picture = draw_detections(read_image(source.path), found[found.scores >= least_drawn])
            kind = "PNG" if path.suffix.lower() == ".png" else "JPEG"
            files.write_bytes(path, encoded(picture, kind))
        return Searched(source.path, source.id, size, found)

    tasks = zip(sources, search.through([one.path for one in sources], workers), strict=True)
    if pictures:
        return replace(workers.local, progress=None).stream("", finish, tasks)
    return map(finish, tasks)
