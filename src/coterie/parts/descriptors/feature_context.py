"""Feature Context (Wang, Bai, Liu and Latecki, CVPR 2011), the descriptor of the clique paper.

Dense SIFT is coded against a vocabulary, and a patch holds each word's strongest code in each
of its log-polar regions.
"""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.cluster.vq import kmeans2

from coterie._base.arrays import Indices, Singles, aligned_zeros
from coterie._base.images import Pixels
from coterie.parts.descriptors.base import FromPixels, flat_cells
from coterie.parts.kernels import context, windows
from coterie.parts.kernels.context import NEAREST
from coterie.parts.kernels.gradients import orientation_histograms

WORDS, SIFT_LENGTH = 256, 128
_CELL, _BINS = 4, 8
_RINGS, _SECTORS = 2, 6
_FAINT = 100.0
"""The norm of a SIFT window whose gradients are about three grey levels."""
_SAMPLES_PER_IMAGE = 400
_CHUNK = 256


@dataclass(frozen=True, eq=False)
class FeatureContext(FromPixels):
    name: ClassVar[str] = "feature-context"
    cell: ClassVar[int] = _CELL
    span: int
    words: Singles
    """Unit vectors. The second half mirrors the first, so that patches can be mirrored."""
    spreads: Singles
    """The root mean square distance of each word's members."""

    @classmethod
    def learn(
        cls, span: int, images: Iterable[Pixels], random: np.random.Generator
    ) -> "FeatureContext":
        """Cluster the SIFT descriptors of some images."""
        drawn = []
        for pixels in images:
            found = np.concatenate([chunk.copy() for _, chunk in _sift(pixels)])
            drawn.append(random.permutation(found[found.any(axis=1)])[:_SAMPLES_PER_IMAGE])
        # Noise stands in where blank images leave fewer samples than words.
        noise = random.random((max(0, WORDS - sum(map(len, drawn))), SIFT_LENGTH), np.float32)
        samples = np.concatenate([*drawn, _unit(noise)])
        # One of each mirror pair is clustered: the one that leans along a fixed direction.
        leaning = (samples - _mirrored_sift(samples))[:, 1::_BINS].sum(axis=1) < 0
        samples[leaning] = _mirrored_sift(samples[leaning])
        with warnings.catch_warnings(action="ignore"):  # An empty cluster keeps its centre.
            centres, labels = kmeans2(samples, WORDS // 2, 15, minit="points", rng=random)
        words = _unit(centres)
        squares = np.square(samples - words[labels]).sum(axis=1)
        sums, counts = (np.bincount(labels, w, WORDS // 2) for w in (squares, None))
        spreads = np.sqrt((sums + 5 * max(squares.mean(), 0.01)) / (counts + 5))
        both = np.concatenate([words, _mirrored_sift(words)])
        return cls(span, both, np.tile(spreads, 2).astype(np.float32))

    @property
    def length(self) -> int:
        return _RINGS * _SECTORS * WORDS

    @cached_property
    def regions(self) -> tuple[Indices, Indices, Indices]:
        """Row, column and region of each SIFT site in a patch. Sites lie on the cells' corners."""
        y, x = np.indices((self.span + 1, self.span + 1)).reshape(2, -1)
        dy, dx = y - self.span / 2, x - self.span / 2
        ring = np.hypot(dx, dy) > self.span / 4
        sector = (np.arctan2(dy, dx) / (2 * np.pi) % 1 * _SECTORS).astype(np.int64)
        near = np.hypot(dx, dy) <= self.span / 2 + 0.5
        return y[near], x[near], (ring * _SECTORS + sector)[near]

    def describe(self, pixels: Pixels) -> "Codes":
        rows, columns = pixels.shape[0] // _CELL, pixels.shape[1] // _CELL
        words = np.empty(((rows + 1) * (columns + 1), NEAREST), np.uint16)
        codes = np.empty(words.shape, np.float32)
        cosines = np.empty((_CHUNK, WORDS), np.float32)
        vocabulary, taps = self.words.T.ravel(), np.arange(SIFT_LENGTH) * WORDS
        for where, chunk in _sift(pixels):
            # A matrix product, at twice the speed that BLAS reaches on so small a one.
            windows.correlate(vocabulary, taps, chunk, cosines)
            context.encode(cosines, self.spreads, words[where], codes[where])
        return Codes(self, rows, columns, words, codes)

    def mirrored(self, patches: Singles) -> Singles:
        values = patches.reshape(len(patches), _RINGS, _SECTORS, 2, -1)
        opposite = (_SECTORS // 2 - 1 - np.arange(_SECTORS)) % _SECTORS
        return values[:, :, opposite, ::-1].reshape(patches.shape)


class Codes:
    """The coded sites of an image. Patches are long, so they are pooled only when asked for."""

    def __init__(
        self, kind: FeatureContext, rows: int, columns: int, words: context.Words, codes: Singles
    ) -> None:
        self.rows, self.columns, self._length = rows, columns, kind.length
        margins = [(kind.span // 2,) * 2] * 2 + [(0, 0)]
        y, x, region = kind.regions
        self._pitch = columns + kind.span
        self._sites = context.Sites(
            np.pad(words.reshape(rows + 1, -1, NEAREST), margins).reshape(-1, NEAREST),
            np.pad(codes.reshape(rows + 1, -1, NEAREST), margins).reshape(-1, NEAREST),
            y * self._pitch + x,
            region * WORDS,
        )

    def patches(self, cells: Indices) -> Singles:
        out = np.zeros((len(cells), self._length), np.float32)
        context.pool(self._sites, flat_cells(cells, self, self._pitch), out)
        return out

    def responses(self, filters: Singles) -> Singles:
        starts = (np.arange(self.rows)[:, None] * self._pitch + np.arange(self.columns)).ravel()
        out = np.empty((len(filters), len(starts)), np.float32)
        # Aligned rows load twice as fast. The last holds one patch at a time.
        rows = aligned_zeros((len(filters) + 1, self._length), np.float32)
        rows[:-1] = filters
        context.respond(self._sites, starts, rows[:-1], rows[-1], out)
        return out.reshape(-1, self.rows, self.columns)


def _sift(pixels: Pixels) -> Iterator[tuple[slice, Singles]]:
    """Upright SIFT at every corner of the cells, a chunk at a time in one reused array.

    The last chunk is filled up with zeros.
    """
    histograms = orientation_histograms(pixels, _CELL, _BINS).transpose(1, 2, 0)
    padded = np.ascontiguousarray(np.pad(histograms, [(2, 2), (2, 2), (0, 0)]))
    sites = (padded.shape[0] - 3) * (padded.shape[1] - 3)
    chunk = np.empty((_CHUNK, SIFT_LENGTH), np.float32)
    for first in range(0, sites, _CHUNK):
        context.sift(padded, first, _FAINT, chunk[: sites - first])
        chunk[sites - first :] = 0
        yield slice(first, first + _CHUNK), chunk


def _mirrored_sift(values: Singles) -> Singles:
    opposite = (_BINS // 2 - np.arange(_BINS)) % _BINS
    return values.reshape(-1, 4, 4, _BINS)[:, :, ::-1, opposite].reshape(values.shape)


def _unit(rows: Singles) -> Singles:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
