"""What the user states about annotations, where their files leave it open."""

import os
from dataclasses import dataclass

from coterie._base.arguments import one_of
from coterie._base.errors import Argument, InputError
from coterie.formats.tables import TableStyle


@dataclass(frozen=True)
class DatasetOptions:
    """The arguments of `read_dataset`, which describes them."""

    style: TableStyle
    split: str | None
    images: str | os.PathLike[str] | None
    kind: str | None
    unlabelled: str | None
    class_column: str | None
    columns: str | None

    def __post_init__(self) -> None:
        for name in "split", "class_column", "columns":
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(Argument(name), f": expected text, found {value!r}")
        if self.images is not None and not os.path.isdir(str(self.images)):  # noqa: PTH112
            raise InputError(Argument("images"), f": expected a folder, found {self.images}")
        if self.unlabelled is not None:
            word = one_of(self.unlabelled, ("background", "skip"), "unlabelled")
            object.__setattr__(self, "unlabelled", word)
