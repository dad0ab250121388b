"""``coterie demo``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from coterie._base import files
from coterie._base.errors import InputError
from coterie.cli.detector.evaluate import as_lines, score
from coterie.cli.detector.progress import showing_progress
from coterie.cli.flags import flag
from coterie.cli.terminal import output

if TYPE_CHECKING:
    from coterie.parts import Dataset

_IMAGES = 20
_MODEL = "creature.model"


def demo(
    folder: Annotated[
        str, flag("FOLDER", "Where to write; coterie-demo by default.", "-o", "--output")
    ] = "coterie-demo",
    seed: Annotated[int, flag("N", "Draws other creatures; 0 by default.")] = 0,
) -> None:
    """Draw jointed creatures on clutter, learn them, and write a report."""
    from coterie.parts import PartDetector
    from coterie.parts.creatures import creatures

    detector = PartDetector(seed=seed)
    home = Path(folder)
    # A demo that was cut short may have left only a folder, and a hidden draft.
    used = any(path.is_file() for path in home.rglob("[!.]*"))
    if used and not (home / "train" / "creature-01.png").exists():
        raise InputError(f"{folder}: holds other files; name a new folder with -o")
    drawn = creatures(2 * _IMAGES, seed)
    train, test = (
        _stored(some, home, name)
        for some, name in [(drawn[:_IMAGES], "train"), (drawn[_IMAGES:], "test")]
    )
    with showing_progress() as progress:
        detector.fit(train, progress=progress)
    detector.save(home / _MODEL, thumbnails=True)
    title = "Jointed creatures on clutter"
    evaluation = score(detector, test, home / "report.html", title)
    output(f"Drew {_IMAGES} photos to learn from and {_IMAGES} to test on, in {home}")
    output(*as_lines(evaluation), f"Wrote {home / _MODEL}", f"Open {home / 'report.html'}")


def _stored(dataset: "Dataset", home: Path, name: str) -> "Dataset":
    """The data set as read back from the PNG files and the COCO file that are written here."""
    from PIL import Image

    from coterie._base.images import read_image
    from coterie.formats import read_dataset
    from coterie.formats.annotations import coco
    from coterie.report.drawing import encoded

    files.make_folder(home / name)
    names = [f"{name}/creature-{k:02}.png" for k in range(1, len(dataset) + 1)]
    for file_name, pixels in zip(names, dataset.images, strict=True):
        files.write_bytes(home / file_name, encoded(Image.fromarray(read_image(pixels)), "PNG"))
    coco.write(home / f"{name}.json", dataset, names)
    return read_dataset(home / f"{name}.json")
