"""YOLO labels: a text file per image, with a class number and fractions of the image a line."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from coterie._base.errors import InputError
from coterie._base.images import image_size
from coterie._base.messages import shown
from coterie.formats.annotations import documents, entries
from coterie.formats.annotations.entries import Box
from coterie.formats.annotations.kinds import CONFIGS, is_class_list
from coterie.formats.annotations.paths import above, moved, names_in, whole
from coterie.formats.names import folded
from coterie.formats.tables import TableStyle
from coterie.parts import Dataset


class Classes(NamedTuple):
    names: Mapping[int, str]
    """Where there are none, the numbers serve as names. A blank line leaves a gap."""
    source: Path
    keypoints: bool = False
    """Whether the numbers after a box are a pose, and the line no polygon."""


def read(pairs: Sequence[tuple[Path, Path]], style: TableStyle, given: Classes | None) -> Dataset:
    """`pairs` are photos and their label files. Unless `given`, classes are sought near those."""
    nearest = cache(lambda folder: given or _nearest_classes(folder, style))
    rows, faults = dict[Path, list[Box]](), dict[Path, str]()
    for _, label in pairs:
        keypoints = nearest(label.parent).keypoints
        try:
            rows[label] = _boxes(label, style, keypoints)
        except InputError as error:
            rows[label], faults[label] = [], str(error)
    used = {int(box.name or 0) for found in rows.values() for box in found}
    names = cache(lambda folder: _confirmed(nearest(folder), folder, used, style))
    listed = []
    for number, (photo, label) in enumerate(sorted(pairs), start=1):
        own = names(label.parent)
        for index in {box.name for box in rows[label]} - own.keys() if own else ():
            faults[label] = f"{label}: {nearest(label.parent).source} has no name for class {index}"
        kept = [] if label in faults else rows[label]
        found = [box._replace(name=own.get(box.name, box.name)) for box in kept]
        entry = entries.entry(photo, found, number, as_sizes=True)
        listed.append(entry._replace(fault=faults.get(label), source=label))
        # An unreadable image is named later, with all other faults, and can then be skipped.
        with suppress(InputError):
            if found:
                entry.boxes[:] *= 2 * image_size(photo)
    return entries.of_files(listed)


def read_config(path: Path, style: TableStyle) -> dict[str, Any]:
    """A YAML file, or the ``key = value`` lines of Darknet's ``.data``."""
    if path.suffix.lower() == ".data":
        lines = (
            line.partition(" #")[0].partition("=") for line in documents.read_lines(path, style)
        )
        return {key.strip().lower(): value.strip() for key, _, value in lines}
    document = documents.read_yaml(path, style)
    if not isinstance(document, dict) or not document.keys() & {"names", "nc"}:
        raise InputError(f'{path}: expected a YOLO data set, which has "names"')
    return document


def read_classes(path: Path, style: TableStyle) -> Classes:
    """From a name on each line, or from the ``names`` of a data set's configuration."""
    if path.suffix.lower() not in (".yaml", ".yml", ".data"):
        lines = map(str.strip, documents.read_text(path, style).splitlines())
        return Classes({k: name for k, name in enumerate(lines) if name}, path)
    names = (document := read_config(path, style)).get("names", [])
    if isinstance(names, str) and path.suffix.lower() == ".data":
        listing = moved(path.parent, names) or moved(Path(), names)
        if not listing or listing.suffix.lower() == ".data":
            raise InputError(f"{path}: found no {shown(names)}, which names the classes")
        return read_classes(listing, style)
    if isinstance(names, list):
        names = {str(k): name for k, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        key.isdecimal() and len(key) < 10 and isinstance(name, str) for key, name in names.items()
    ):
        raise InputError(f'{path}: expected "names" as a list, or as lines such as "0: cat"')
    numbered = {int(key): name.strip() or key for key, name in names.items()}
    return Classes(numbered, path, "kpt_shape" in document)


def _class_lists(folder: Path) -> list[Path]:
    return [folder / name for name in names_in(folder) if is_class_list(folder / name)]


def _nearest_classes(folder: Path, style: TableStyle) -> Classes:
    for home in (above(folder, level) for level in range(4)):
        paths = _class_lists(home)
        paths = [path for path in paths if path.name.lower() in CONFIGS] or paths
        if found := [read_classes(path, style) for path in paths]:
            for other in found[1:]:
                if other.names != found[0].names:
                    raise InputError(
                        f"{found[0].source} and {other.source} list other classes; move one away"
                    )
            return found[0]
    return Classes({}, folder)


def _confirmed(classes: Classes, folder: Path, used: set[int], style: TableStyle) -> dict[Any, str]:
    """The names, which no list between them and the labels in `folder` may contradict."""
    source, names = classes.source, _numbering(classes, used)
    nearer = (above(folder, level) for level in range(4))
    homes = [home for home in nearer if not whole(source).is_relative_to(whole(home))]
    for path in (path for home in (*homes, source.parent) for path in _class_lists(home)):
        # Darknet's folders hold many lists, of which obj.data has chosen one.
        if path.name.lower() in CONFIGS or path.suffix == source.suffix == ".names":
            continue
        other = read_classes(path, style)
        names = names or _numbering(other, used)
        readings = other.names, dict(enumerate(other.names.values()))
        differing = [
            [k for k in sorted(used & own.keys()) if not _alike(own[k], names.get(str(k)))]
            for own in readings
        ]
        if all(differing):
            k = differing[0][0]
            raise InputError(
                f"class {k} is {shown(names[str(k)])} in {source}, but {shown(other.names[k])} "
                f"in {path}; correct one, or move it away"
            )
    return names


def _alike(name: str, other: str | None) -> bool:
    return other is None or folded(name) == folded(other)


def _numbering(classes: Classes, used: set[int]) -> dict[Any, str]:
    """labelImg and Darknet count the blank lines of a list, and CVAT does not. One must fit."""
    names, packed = classes.names, dict(enumerate(classes.names.values()))
    if classes.source.suffix.lower() not in (".yaml", ".yml") and used <= packed.keys():
        if used <= names.keys() and (unsure := [k for k in used if names[k] != packed[k]]):
            k = unsure[0]
            raise InputError(
                f'{classes.source}: class {k} is "{names[k]}" if blank lines count, and '
                f'"{packed[k]}" if not; delete them, or write a name on each'
            )
        names = packed
    return {str(k): name for k, name in names.items()}


def _has_visibilities(words: list[str]) -> bool:
    """Each keypoint of a pose may end in 0, 1 or 2. No polygon has a 2, for a visible one."""
    flags = set(documents.numbers(words[7::3]))
    return len(words) % 3 == 2 and 2 in flags and flags <= {0, 1, 2}


def _boxes(path: Path, style: TableStyle, keypoints: bool) -> list[Box]:
    """The boxes as fractions of the image, named by their class numbers."""
    found = []
    for number, line in enumerate(documents.read_text(path, style).splitlines(), start=1):
        if not (words := line.split()):
            continue
        place = f"{path}, line {number}"
        # A sixth number is a score. One outside 0 to 1 may be an angle, whose unit is unknown.
        scored = len(words) == 6 and any(0 <= v <= 1 for v in documents.numbers(words[5:]))
        is_box = keypoints or scored or _has_visibilities(words)
        values = documents.numbers(words[:5] if is_box else words)
        if len(values) < 5 or len(values) % 2 == 0 or values[0] < 0 or values[0] % 1:
            hint = "" if line.isascii() else f"; every file must be {style.encoding} text"
            raise InputError(
                f"{place}: expected a class number, then x, y, width, height or a polygon, "
                f"found {shown(line)}{hint}"
            )
        if not -1 <= min(shape := values[1:]) <= max(shape) <= 2:
            raise InputError(f"{place}: expected fractions of the image, found {shown(line)}")
        x, y, width, height = shape[:4]
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        found.append(Box(box if len(shape) == 4 else entries.extent(shape), str(int(values[0]))))
    return found
