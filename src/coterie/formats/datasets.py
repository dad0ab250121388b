"""The way in to `annotations`, which the base install can import."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from coterie._base.errors import Argument, InputError
from coterie.formats.tables import TableStyle

if TYPE_CHECKING:
    from coterie.parts import Dataset


def read_dataset(
    path: str | os.PathLike[str],
    *,
    split: str | None = None,
    encoding: str = "UTF-8",
    decimal: str | None = None,
) -> "Dataset":
    """Read boxes as a labelling tool saved them. The kind is recognised from the file or folder.

    Parameters
    ----------
    path
        COCO, Pascal VOC, YOLO, LabelMe, dlib imglab, PASCAL text, CSV, TUD or ETHZ annotations.
    split
        Which set to read where there are several, such as ``"val"``. ``"train,val"`` and ``"all"``
        join sets. By default the training set, with a logged warning.
    encoding
        That of files which do not declare their own.
    decimal
        ``"point"`` or ``"comma"``, for a table whose numbers do not show which they use.
    """
    from coterie.parts.checks import check_annotations  # noqa: I001  (It names a missing extra.)
    from coterie.formats.annotations import reading, splits

    if not isinstance(path, str | os.PathLike):
        raise InputError(
            Argument("path"),
            f": expected one file or folder, found a {type(path).__name__}; "
            'for several files, give their folder and split="all"',
        )
    dataset = reading.read(Path(path), split, splits.FOR_LEARNING, TableStyle(encoding, decimal))
    check_annotations(dataset)
    return dataset
