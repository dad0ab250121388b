"""What the head sees in each cell: gradients, colour and, with a network, its tokens."""

import cv2
import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.descriptors.dinov2 import KEPT
from coterie.parts.descriptors.hog import hog_planes
from coterie.parts.tokens import Tokens

CELL = 8
"""The side of a cell, in the pixels of a view. Each quarter of it is described apart."""
SIZE = 4.5
"""The `extents`, in cells, of the objects that the head answers to."""
GRADIENTS = 16
QUARTER = GRADIENTS + 4
"""Channels a quarter: HOG's, the mean L, a and b, and the variance of the grey level."""
FROM_PIXELS = 4 * QUARTER
_LONGEST = 1.5
_GRADIENT_GAIN, _TOKEN_GAIN = 3.0, 1.3
"""Tokens count for little at first: they are never distorted, and so are easily memorised."""
_LAB_UNITS = np.array([64, 16, 16], np.float32)


def extents(found: Floats) -> Floats:
    """The root of each box's area; more for a long one, whose ends the head must also see."""
    longest = boxes.sizes(found).max(axis=-1)
    return np.asarray(np.maximum(np.sqrt(boxes.areas(found)), longest / _LONGEST))


def describe(pixels: Pixels) -> Singles:
    """(rows, columns, `FROM_PIXELS`), for a view whose sides are whole numbers of cells."""
    half = CELL // 2
    rows, columns = pixels.shape[0] // half, pixels.shape[1] // half

    def pooled(values: Singles | Pixels) -> Singles:
        return np.asarray(cv2.resize(values, (columns, rows), interpolation=cv2.INTER_AREA))

    quarters = np.empty((rows, columns, QUARTER), np.float32)
    gradients = hog_planes(pixels, half, 1).values[:, :rows, :columns]
    np.multiply(gradients.transpose(1, 2, 0), _GRADIENT_GAIN, out=quarters[..., :GRADIENTS])
    lab = cv2.cvtColor(pooled(pixels), cv2.COLOR_RGB2Lab)
    quarters[..., GRADIENTS:-1] = (lab - np.float32(128)) / _LAB_UNITS
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)
    variance = np.maximum(pooled(grey * grey) - pooled(grey) ** 2, 0)
    quarters[..., -1] = np.log1p(variance) / 3 - 1
    cells = quarters.reshape(rows // 2, 2, columns // 2, 2 * QUARTER).transpose(0, 2, 1, 3)
    return cells.reshape(rows // 2, columns // 2, FROM_PIXELS)


def sample_tokens(tokens: Tokens, places: Floats, step: Floats) -> Singles:
    """The further inputs of the cells at some places, which are `step` pixels wide and high."""
    return tokens.at(places, step, KEPT) * np.float32(_TOKEN_GAIN)
