"""Patch tokens of DINOv2 (Oquab et al., 2023), reduced to their strongest directions.

Tokens barely change with an object's size. So the network sees each photo at one scale, and every
level of the pyramid is read off that one grid.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from coterie._base.arrays import Singles
from coterie._base.errors import InputError
from coterie.parts.descriptors.checkpoints import Checkpoint
from coterie.parts.descriptors.network import Network, network
from coterie.parts.descriptors.planes import Planes
from coterie.parts.photo import Frame, Photo
from coterie.parts.scales import Scales
from coterie.parts.tokens import Tokens

KEPT = 128
"""How many principal components of each token are kept."""
CHANNELS = 48
"""How many of those describe a patch."""
_SIDES = ((0.1, 24), (0.05, 32), (0.03, 64), (0.02, 96), (0.0, 128))
"""The root of a photo's number of tokens, if its smallest object has at least this share of it."""
_TILE, _TILE_MARGIN = 40, 3


@dataclass(frozen=True, eq=False)
class Dinov2:
    name: ClassVar[str] = "dinov2"
    span: int
    checkpoint: Checkpoint
    device: str
    mean: Singles | None = None
    basis: Singles | None = None
    """(the network's channels, at most `KEPT`). Until it is learned, tokens stay whole."""

    @property
    def length(self) -> int:
        return CHANNELS * self.span**2

    @property
    def batch(self) -> int:
        return 2 if self.device == "cpu" else 16

    @property
    def network(self) -> Network:
        return network(self.checkpoint, self.device)

    def embed(self, photos: Sequence[Photo], sides: Sequence[int], threads: int) -> list[Tokens]:
        if not photos:
            return []
        grids = [_grid(photo, side) for photo, side in zip(photos, sides, strict=True)]
        tiles = [list(grid.tiles(_tile(grid), _TILE_MARGIN)) for grid in grids]
        patch = self.network.patch
        views = [
            photo.view(frame, patch)
            for photo, some in zip(photos, tiles, strict=True)
            for frame, _ in some
        ]
        found, embedded = iter(self.network.tokens(views, threads)), []
        for grid, some in zip(grids, tiles, strict=True):
            values = np.zeros((grid.rows, grid.columns, self.network.channels), np.float32)
            for frame, own in some:
                left, top = np.round(grid.to_cells(frame.origin)).astype(int)
                values[top:, left:][own] = next(found)[own]
            embedded.append(self.reduced(Tokens(values, grid.step)))
        return embedded

    def reduced(self, tokens: Tokens) -> Tokens:
        if self.mean is None or self.basis is None:
            return tokens
        if tokens.values.shape[2] != len(self.basis):
            raise InputError("a damaged model file: its network has another number of channels")
        return Tokens((tokens.values - self.mean) @ self.basis, tokens.step)

    def fitted(self, samples: Singles) -> "Dinov2":
        """With the principal directions of some whole tokens."""
        mean = samples.mean(axis=0)
        variances, directions = np.linalg.eigh(np.cov(samples.T))
        gain = 1 / math.sqrt(max(variances.sum(), 1e-9))
        basis = np.zeros((len(mean), KEPT), np.float32)
        basis[:, : len(mean)] = gain * directions[:, ::-1][:, :KEPT]
        return replace(self, mean=mean, basis=basis)

    def features(self, photo: Photo, frame: Frame) -> Planes:
        assert photo.tokens is not None
        planes, margin = Planes(CHANNELS, frame.rows, frame.columns, self.span), self.span // 2
        cells = planes.values[:, margin:, margin:][:, : frame.rows, : frame.columns]
        cells[:] = photo.tokens.at(frame.middles(), frame.step, CHANNELS).transpose(2, 0, 1)
        return planes

    def mirrored(self, patches: Singles) -> Singles:
        """Only the cells swap: the network gives a thing and its mirror image like tokens."""
        return patches.reshape(-1, self.span)[:, ::-1].reshape(patches.shape)


def side_for_stars(
    sought: Sequence[Scales], width: int, height: int, min_size: float | None = None
) -> int:
    """The root of the number of tokens that stars need, without a head, for their smallest."""
    share = min(one.smallest(width, height, min_size) for one in sought) / math.sqrt(width * height)
    return next(side for least, side in _SIDES if share >= least)


def _grid(photo: Photo, side: int) -> Frame:
    # With few shapes of grid, photos can share a batch.
    stretch = 2 ** (round(4 * math.log2(photo.width / photo.height)) / 8)
    counts = np.round(side * np.array([stretch, 1 / stretch])).clip(1, side**2)
    return Frame.over(photo.window, photo.window[2:] / counts)


def _tile(grid: Frame) -> int:
    """Attention's cost grows with the square of the tokens that it sees at once."""
    return max(grid.rows, grid.columns) if grid.rows * grid.columns <= _TILE**2 else _TILE
