"""Flags that several of the detector's commands have."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option

from coterie.cli.flags import DECIMAL, ENCODING, SHEET, flag
from coterie.formats.annotations.options import DatasetOptions

MODEL = Argument(metavar="MODEL", help="A file from coterie learn.")
DATA = Argument(
    metavar="DATA",
    help="A file or folder of boxes: COCO, Pascal VOC, YOLO, LabelMe, dlib imglab, PASCAL text, "
    "CSV or .xlsx, TUD .idl or ETHZ.",
)
SKIP_BAD = Option("--skip-bad", help="Leave out unreadable images and those with bad annotations.")
MIN_SIZE = flag("PIXELS", "Seek objects down to this size, the root of a box's area.")
NETWORK = flag("NAME", "A DINOv2 model's name on Hugging Face, or its folder.")
DEVICE = flag("D", "Run the DINOv2 network here, such as cuda.")
ROTATIONS = Option("--rotations", help="Also seek objects turned in the plane, by any angle.")
MAX_ANGLE = flag("DEGREES", "Seek objects turned this far either way, and no further.")
SCHEDULER = flag("ADDRESS", "Run on the workers of this Dask scheduler.")
_OF_DATASETS = {
    "split": flag("SET", "The set to read, such as val; several, as in train,val; or all."),
    "images": flag("FOLDER", "The folder of the photos, if not where the annotations say."),
    "kind": flag(
        "K", "The annotations to read if a folder has several kinds, such as voc or yolo."
    ),
    "unlabelled": flag("HOW", "background or skip, for photos without an annotation file."),
    "class_column": flag("COLUMN", "The column of a table that holds the classes, or none."),
    "columns": flag("A,B,...", "A table's headings in order, if it has none or others."),
    "sheet": SHEET,
    "encoding": ENCODING,
    "decimal": DECIMAL,
}


def with_dataset_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a flag for each field of `DatasetOptions`, in place of the parameter `options`."""

    @wraps(command)
    def run(**given: Any) -> None:
        options = DatasetOptions(**{name: given.pop(name) for name in _OF_DATASETS})
        command(options=options, **given)

    own = dict(inspect.signature(command).parameters)
    plain = own.pop("options")
    flags = [
        plain.replace(name=f.name, default=f.default, annotation=Annotated[str | None, option])
        for f in fields(DatasetOptions)
        if (option := _OF_DATASETS.get(f.name))
    ]
    vars(run)["__signature__"] = inspect.Signature([*own.values(), *flags])
    return run
