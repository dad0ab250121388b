"""`read_dataset`, in a module that can be imported without the ``vision`` extra."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from coterie._base.errors import Argument, InputError
from coterie.formats.annotations.options import DatasetOptions

if TYPE_CHECKING:
    from coterie.parts import Dataset


def read_dataset(
    path: str | os.PathLike[str],
    *,
    split: str | None = None,
    images: str | os.PathLike[str] | None = None,
    kind: str | None = None,
    unlabelled: str | None = None,
    class_column: str | None = None,
    columns: str | None = None,
    encoding: str = "UTF-8",
    decimal: str | None = None,
    sheet: str | None = None,
) -> "Dataset":
    """Read boxes as a labelling tool saved them. The kind is recognised from the file or folder.

    Parameters
    ----------
    path
        COCO, Pascal VOC, YOLO, LabelMe, dlib imglab, PASCAL text, CSV, TUD or ETHZ annotations.
    split
        Which set to read where there are several, such as ``"val"``. ``"train,val"`` and ``"all"``
        join sets. By default the training set.
    images
        The folder of the photos, if they are not where the annotations say.
    kind
        Which to read where a folder has several that differ, such as ``"voc"`` or ``"yolo"``.
    unlabelled
        What a photo without an annotation file is: ``"background"``, or one to ``"skip"``.
    class_column
        The heading of a table's column of classes, or ``"none"``.
    columns
        A table's headings in order, if it has none or others, as in ``"image,x,y,w,h,class"``.
    encoding
        That of files which do not declare their own.
    decimal
        ``"point"`` or ``"comma"``, for a table whose numbers do not show which they use.
    sheet
        The sheet of a workbook that has several, by its name or its number from 1, as text.
    """
    from coterie.parts.checks import check_annotations  # noqa: I001  (It names a missing extra.)
    from coterie.formats.annotations import reading, splits

    if not isinstance(path, str | os.PathLike):
        raise InputError(
            Argument("path"),
            f": expected one file or folder, found a {type(path).__name__}; "
            "for several files, give their folder and ",
            Argument("split", "all"),
        )
    options = DatasetOptions(
        split, images, kind, unlabelled, class_column, columns, encoding, decimal, sheet
    )
    dataset = reading.read(Path(path), options, splits.FOR_LEARNING)
    check_annotations(dataset)
    return dataset
