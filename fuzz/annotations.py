"""Each file of each labelling tool's layout, changed among its sound fellows."""

from functools import partial
from pathlib import Path

from coterie.formats import read_dataset
from fuzz.cases import Case
from tests.labelling import LAYOUTS, each, photos, save, yolo

_LAYOUTS = {name: texts for name, (texts, *_) in LAYOUTS.items()} | {
    "tud": photos() | {"x.idl": '"a_1.jpg": (110, 20, 10, 70.5):-1, (5,6,30,40);\n"b.jpg".\n'},
    "darknet": photos("obj/")
    | each("obj/{}.txt", yolo)
    | {
        "obj.data": "train = data/a.lst\nnames = data/obj.names",
        "a.lst": "data/obj/b.jpg",
        "obj.names": "a\nb\nc",
    },
    "voc lists": {"ImageSets/Main/Train.txt": "a_1\nb 1"} | LAYOUTS["voc"][0],
    "ethz": photos() | {"a_1_cat.groundtruth": "10 20 110 70.5\n5 6 30 40\n"},
}


def _read(path: Path, *, name: str, texts: dict[str, str]) -> None:
    folder = path.parents[len(Path(name).parts) - 1]
    save(folder, {other: text for other, text in texts.items() if not (folder / other).exists()})
    dataset = read_dataset(folder)
    assert len(dataset.boxes()) == len(dataset)


def _cases(layout: str, texts: dict[str, str]) -> list[Case]:
    """One for each ending, in a folder of its own, since the changed file stays behind."""
    names = {Path(name).suffix: name for name in reversed(texts) if texts[name]}
    return [
        Case(f"{layout}{end}/{name}", texts[name].encode(), partial(_read, name=name, texts=texts))
        for end, name in names.items()
    ]


ANNOTATIONS = [case for layout in _LAYOUTS.items() for case in _cases(*layout)]
