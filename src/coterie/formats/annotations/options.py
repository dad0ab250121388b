"""What the user states about annotations, where their files leave it open."""

import os
from dataclasses import dataclass, field

from coterie._base.arguments import one_of
from coterie._base.errors import Argument, InputError
from coterie.formats.tables import TableStyle


@dataclass
class DatasetOptions:
    """The arguments of `read_dataset`, which describes them."""

    split: str | None = None
    images: str | os.PathLike[str] | None = None
    kind: str | None = None
    unlabelled: str | None = None
    class_column: str | None = None
    columns: str | None = None
    encoding: str = "UTF-8"
    decimal: str | None = None
    sheet: str | None = None
    style: TableStyle = field(init=False)

    def __post_init__(self) -> None:
        self.style = TableStyle(self.encoding, self.decimal, sheet=self.sheet)
        for name in "split", "class_column", "columns", "sheet":
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(Argument(name), f": expected text, found {value!r}")
        if self.images is not None and not os.path.isdir(str(self.images)):  # noqa: PTH112
            raise InputError(Argument("images"), f": expected a folder, found {self.images}")
        if self.unlabelled is not None:
            self.unlabelled = one_of(self.unlabelled, ("background", "skip"), "unlabelled")
