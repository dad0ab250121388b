"""How many objects of each class were found in each image, written one image at a time.

Every image that was searched and every class is listed, also with a count of 0.
"""

from collections import Counter
from collections.abc import Callable, Iterable

from coterie.formats.annotations.results import JsonList, Searched, Writer
from coterie.formats.cells import csv_line
from coterie.parts.dataset import Label


def counts_in(image: Searched, classes: Iterable[Label]) -> dict[Label, int]:
    counted = Counter(image.found.classes.tolist())
    return {name: counted[name] for name in classes}


class CsvCounts(Writer):
    """A row per image and class. With a column per class, x, y, w and h would read as a box."""

    def __init__(self, line: Callable[[str], None], classes: Iterable[Label]) -> None:
        self._line, self._classes, self._begun = line, list(classes), False

    def add(self, image: Searched) -> None:
        if not self._begun:
            self._line("filename,class,count")
            self._begun = True
        for name, count in counts_in(image, self._classes).items():
            self._line(csv_line([image.path, name, count]))


class JsonCounts(JsonList):
    """A record per image."""

    def __init__(self, line: Callable[[str], None], classes: Iterable[Label]) -> None:
        super().__init__(line)
        self._classes = list(classes)

    def add(self, image: Searched) -> None:
        counts = counts_in(image, self._classes)
        self._append({"image_id": image.id, "file_name": image.path, "counts": counts})
