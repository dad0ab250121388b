"""What ``coterie detect`` prints for people to read."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from coterie.cli.terminal import printable
from coterie.formats.annotations.counts import counts_in
from coterie.formats.annotations.results import Searched, Writer
from coterie.parts.dataset import Label

_DIGITS = 5


@dataclass
class Listing(Writer):
    """A line per detection."""

    line: Callable[[str], None]
    angles: bool

    def add(self, image: Searched) -> None:
        found = image.found
        for k, name in enumerate(found.classes):
            box = " ".join(f"{value:.0f}" for value in found.boxes[k])
            turn = f", turned {found.angles[k]:z.0f} degrees" * self.angles
            self.line(f"{image.path}: {name} {found.scores[k]:.2f} at {box}{turn}")
        if not len(found):
            self.line(f"{image.path}: nothing found")


class CountListing(Writer):
    """A row per image and a column per class, and the totals of several images."""

    def __init__(
        self, line: Callable[[str], None], classes: Iterable[Label], images: Sequence[str]
    ) -> None:
        self._line, self._headings = line, {name: printable(str(name)) for name in classes}
        self._width = max(len(printable(name)) for name in ["Image", *images])
        self._totals, self._images = Counter[Label](), 0

    def add(self, image: Searched) -> None:
        if not self._images:
            self._row("Image", self._headings.values())
        counts = counts_in(image, self._headings)
        self._row(image.path, counts.values())
        self._totals.update(counts)
        self._images += 1

    def finish(self) -> None:
        if self._images > 1:
            self._row("Total", self._totals.values())

    def _row(self, name: str, cells: Iterable[object]) -> None:
        widths = (max(len(heading), _DIGITS) for heading in self._headings.values())
        aligned = (f"{cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
        self._line("  ".join([printable(name).ljust(self._width), *aligned]))
