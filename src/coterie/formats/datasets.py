"""The way in to `annotations`, which the base install can import."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coterie.parts import Dataset


def read_dataset(path: str | os.PathLike[str]) -> "Dataset":
    """Read boxes from a COCO file, a TUD ``.idl`` file or a folder of ETHZ ``.groundtruth`` files.

    Image names are relative to the file. The images are not opened yet.
    """
    import coterie.parts  # noqa: F401  (First, since it names a missing extra.)
    from coterie.formats.annotations import reading

    return reading.read(Path(path))
