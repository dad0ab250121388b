"""What ``coterie detect`` does with one image."""

from dataclasses import dataclass

from coterie import files
from coterie.cli.outputs import Pictures
from coterie.cli.sources import Source
from coterie.errors import InputError
from coterie.formats.annotations.results import Searched
from coterie.images import read_image
from coterie.parts import PartDetector
from coterie.parts.checks import size_fault
from coterie.report.drawing import draw_detections, encoded


@dataclass(frozen=True)
class Search:
    """A task that can be pickled."""

    detector: PartDetector
    threshold: float
    min_size: float | None
    pictures: Pictures | None
    drawn: float
    """The least score in a picture."""

    def __call__(self, source: Source) -> Searched | str:
        """What was found, or else what is wrong with the image."""
        try:
            pixels = read_image(source.path)
        except InputError as error:
            return str(error)
        size = pixels.shape[1], pixels.shape[0]
        if fault := size_fault(source.path, source.size, size):
            return fault
        found = self.detector.detect(pixels, threshold=self.threshold, min_size=self.min_size)
        if self.pictures:
            path = self.pictures.path(source.path)
            picture = draw_detections(pixels, found[found.scores >= self.drawn])
            kind = "PNG" if path.suffix.lower() == ".png" else "JPEG"
            files.write_bytes(path, encoded(picture, kind))
        return Searched(source.path, source.id, size, found)
