"""The steps of Feature Context: dense SIFT, radial basis codes, and max pooling."""

import math

import numpy as np
from numpy.typing import NDArray

from coterie.parts.arrays import Singles
from coterie.problem.arrays import Indices
from coterie.search.kernels.jit import inline, kernel
from coterie.search.kernels.simd import SINGLE_LANES, lane, load, natural, splat

Words = NDArray[np.uint16]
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
        norm = _norm(row)
        gain = _F(1 / norm if norm > faint else 0)
        for i in range(len(row)):
            row[i] = min(row[i] * gain, _F(0.2))
        _make_unit(row)


@kernel
def encode(cosines: Singles, spreads: Singles, words: Words, codes: Singles) -> None:
    """Each site's nearest words, and a Gaussian of its distance to each. Blank sites get zeros."""
    last = words.shape[1] - 1
    for k in range(len(cosines)):
        row, nearest, code = cosines[k], words[k], codes[k]
        for j in range(last + 1):
            nearest[j], code[j] = 0, 0
        least = _F(0)
        for word in range(len(row)):
            if row[word] > least:
                j = last
                while j and code[j - 1] < row[word]:
                    nearest[j], code[j] = nearest[j - 1], code[j - 1]
                    j -= 1
                nearest[j], code[j] = word, row[word]
                least = code[last]
        for j in range(last + 1):
            spread = spreads[nearest[j]]
            code[j] = math.exp((code[j] - _F(1)) / (spread * spread)) / spread if code[j] else 0


@kernel
def pool(
    words: Words, codes: Singles, taps: Indices, regions: Indices, starts: Indices, out: Singles
) -> None:
    """The unit vector of each word's largest code in each region around each start.

    Site ``start + taps[t]`` lies in the region whose values begin at ``regions[t]``. A negative
    start gives zeros.
    """
    for k in range(len(starts)):
        row = out[k]
        for i in range(len(row)):
            row[i] = 0
        if starts[k] < 0:
            continue
        for t in range(len(taps)):
            site = natural(starts[k] + taps[t])
            for j in range(words.shape[1]):
                at = natural(regions[t] + words[site, j])
                row[at] = max(row[at], codes[site, j])
        _make_unit(row)


@inline
def _norm(row: Singles) -> float:
    squares, total = splat(_F(0)), _F(0)
    for i in range(0, len(row), SINGLE_LANES):
        squares = squares + load(row, i) * load(row, i)
    for i in range(SINGLE_LANES):
        total += lane(squares, i)
    return math.sqrt(total)


@inline
def _make_unit(row: Singles) -> None:
    gain = _F(1 / max(_norm(row), 1e-12))
    for i in range(len(row)):
        row[i] *= gain
