"""The steps of Feature Context: dense SIFT, radial basis codes, and max pooling."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import Indices, Singles
from coterie._jit import inline, kernel
from coterie._jit.simd import (
    SINGLE_LANES,
    at_least,
    count_bits,
    lane,
    load,
    lowest_bit,
    maximum,
    natural,
    splat,
)
from coterie.parts.kernels.linear import dot

Words = NDArray[np.uint16]
NEAREST = 5
_F = np.float32


@kernel
def sift(histograms: Singles, first: int, faint: float, out: Singles) -> None:
    """Describe 4 x 4 blocks of (rows, columns, 8) histograms, in reading order from `first`.

    A block whose norm is below `faint` gets zeros.
    """
    across = histograms.shape[1] - 3
    for k in range(len(out)):
        y, x, row = (first + k) // across, (first + k) % across, out[k]
        for dy in range(4):
            for dx in range(4):
                votes, cell = histograms[y + dy, x + dx], row[32 * dy + 8 * dx :]
                for b in range(8):
                    cell[b] = votes[b]
        norm = math.sqrt(dot(row, row))
        gain = _F(1 / norm if norm > faint else 0)
        for i in range(len(row)):
            row[i] = min(row[i] * gain, _F(0.2))
        _make_unit(row)


@kernel
def encode(cosines: Singles, spreads: Singles, words: Words, codes: Singles) -> None:
    """Each site's nearest words, and a Gaussian of its distance to each. Blank sites get zeros."""
    for k in range(len(words)):
        row, nearest, code = cosines[k], words[k], codes[k]
        for j in range(NEAREST):
            nearest[j], code[j] = 0, 0
        least = splat(_contender(row))
        for first in range(0, len(row), 64):
            bits = 0
            for i in range(0, 64, SINGLE_LANES):
                bits |= at_least(load(row, first + i), least) << i
            while bits:
                word = first + lowest_bit(bits)
                bits &= bits - 1
                _insert(nearest, code, word, row[word])
        for j in range(NEAREST):
            spread = spreads[nearest[j]]
            code[j] = math.exp((code[j] - _F(1)) / (spread * spread)) / spread if code[j] else 0


@inline
def _contender(row: Singles) -> np.float32:
    """A positive value that the largest `NEAREST` positive entries reach, and few others."""
    tops, least = load(row, 0), _F(1e-6)
    for i in range(SINGLE_LANES, len(row), SINGLE_LANES):
        tops = maximum(tops, load(row, i))
    for i in range(SINGLE_LANES):
        enough = count_bits(at_least(tops, splat(lane(tops, i)))) >= NEAREST
        least = max(least, lane(tops, i) * _F(enough))
    return least


@inline
def _insert(words: Words, values: Singles, word: int, value: np.float32) -> None:
    """Into a list of falling values, whose last drops out."""
    for j in range(NEAREST):
        other, lower = words[j] + 0, value > values[j]
        words[j], word = (word if lower else other), (other if lower else word)
        values[j], value = max(value, values[j]), min(value, values[j])


class Sites(NamedTuple):
    """Coded sites. Site ``start + taps[t]`` lies in the region that begins at ``regions[t]``."""

    words: Words
    codes: Singles
    taps: Indices
    regions: Indices


@kernel
def pool(sites: Sites, starts: Indices, out: Singles) -> None:
    """The patch at each start, of unit length. A negative start leaves its row alone."""
    for k in range(len(starts)):
        if starts[k] >= 0:
            _pool(sites, starts[k], out[k])
            _make_unit(out[k])


@kernel
def respond(sites: Sites, starts: Indices, filters: Singles, patch: Singles, out: Singles) -> None:
    """Each filter's dot product with the patch at each start."""
    for k in range(len(starts)):
        _pool(sites, starts[k], patch)
        gain = 1 / max(math.sqrt(dot(patch, patch)), 1e-12)
        for f in range(len(filters)):
            out[f, k] = gain * dot(filters[f], patch)


@inline
def _pool(sites: Sites, start: int, patch: Singles) -> None:
    """Each word's largest code in each region."""
    for i in range(len(patch)):
        patch[i] = 0
    for t in range(len(sites.taps)):
        site = natural(start + sites.taps[t])
        for j in range(NEAREST):
            at = natural(sites.regions[t] + sites.words[site, j])
            patch[at] = max(patch[at], sites.codes[site, j])


@inline
def _make_unit(row: Singles) -> None:
    gain = _F(1 / max(math.sqrt(dot(row, row)), 1e-12))
    for i in range(len(row)):
        row[i] *= gain
