"""What the detector asks of a descriptor.

An image is divided into square cells, and there is one patch centred on each cell. Cells are
addressed as (x, y). A patch whose centre lies outside the image is described by zeros.
"""

from collections.abc import Sequence
from typing import ClassVar, Protocol

import numpy as np

from coterie._base.arrays import Indices, Singles
from coterie._base.errors import Argument, InputError
from coterie._base.images import Pixels
from coterie.parts.photo import Frame, Photo
from coterie.parts.tokens import Tokens


class FeatureMap(Protocol):
    """The patches of one image at one scale."""

    rows: int
    columns: int

    def patches(self, cells: Indices) -> Singles:
        """The descriptors, (k, length), of the patches at (k, 2) cells."""

    def responses(self, filters: Singles) -> Singles:
        """Every filter's dot product with every patch: (filters, rows, at least `columns`)."""


class Descriptor(Protocol):
    """Stored models depend on every constant of a descriptor, so a changed one needs a new name."""

    name: ClassVar[str]

    @property
    def batch(self) -> int:
        """The best number of photos to give `embed` at once."""

    @property
    def span(self) -> int:
        """The side of a patch in cells. It is odd."""

    @property
    def length(self) -> int:
        """How many numbers describe a patch."""

    def embed(
        self, photos: Sequence[Photo], sides: Sequence[int], threads: int
    ) -> Sequence[Tokens | None]:
        """What `features` needs as each photo's `tokens`, about `sides` squared of them."""

    def features(self, photo: Photo, frame: Frame) -> FeatureMap:
        """A patch on each cell of the frame."""

    def mirrored(self, patches: Singles) -> Singles:
        """The descriptors, or filters, of the same patches with left and right exchanged."""


class FromPixels:
    """For descriptors that need nothing but the pixels of each view."""

    batch: ClassVar[int] = 1
    cell: ClassVar[int]
    """The side of a cell in the pixels that `describe` takes."""

    def describe(self, pixels: Pixels) -> FeatureMap:
        """The patches of an image whose sides are whole numbers of cells."""
        raise NotImplementedError

    def embed(self, photos: Sequence[Photo], sides: Sequence[int], threads: int) -> list[None]:
        return [None] * len(photos)

    def features(self, photo: Photo, frame: Frame) -> FeatureMap:
        return self.describe(photo.view(frame, self.cell))


def check_no_device(device: str) -> None:
    if device != "cpu":
        raise InputError(Argument("device"), f': only the deep descriptor can run on "{device}"')


def flat_cells(cells: Indices, features: FeatureMap, pitch: int) -> Indices:
    """``y * pitch + x``, or -1 for a cell outside the map."""
    x, y = cells[:, 0], cells[:, 1]
    inside = (x >= 0) & (x < features.columns) & (y >= 0) & (y < features.rows)
    return np.where(inside, y * pitch + x, -1)
