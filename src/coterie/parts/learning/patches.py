"""The vertices of the patch graph: dense patches of each normalised box."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Singles
from coterie.parts import boxes
from coterie.parts.learning.training import Example, Training, View
from coterie.parts.learning.whitening import Whitener


class Patches(NamedTuple):
    """Those of object k are rows ``starts[k]:starts[k + 1]``."""

    starts: Indices
    vectors: Singles
    """The descriptors, of unit length or zero."""
    places: Floats
    """Offsets from the box's middle, in cells, with every object facing the same way."""
    sizes: Floats
    """The width and height of each object's box, in cells."""


def dense_patches(
    job: Training, examples: Sequence[Example], sides: Indices, whitener: Whitener | None
) -> Patches:
    """A patch on every cell of every box. Objects whose side is 1 are mirrored."""

    def cut(k: int) -> tuple[Singles, Floats]:
        view, cells, places = box_view(job, examples[k])
        vectors = view.features.patches(cells)
        if sides[k]:
            vectors, places = job.descriptor.mirrored(vectors), places * [-1, 1]
        return unit_rows(whitener(vectors) if whitener else vectors), places

    vectors, places = zip(*job.workers.map("Cutting patches", cut, range(len(sides))), strict=True)
    return Patches(
        np.cumsum([0, *map(len, places)]),
        np.concatenate(vectors),
        np.concatenate(places),
        np.array([boxes.sizes(example.box) / example.step for example in examples]),
    )


def box_view(job: Training, example: Example) -> tuple[View, Indices, Floats]:
    """A normalised object, the cells within its box, and their places from its middle."""
    frame = job.frame_around(example, example.step, job.descriptor.span // 2 + 2)
    box = frame.to_cells(example.box)
    cells = np.indices((frame.rows, frame.columns))[::-1].reshape(2, -1).T
    places = cells + 0.5 - boxes.centres(box)
    inside = (abs(places) <= np.maximum(boxes.sizes(box), 1.01) / 2).all(axis=1)
    return job.features(example.scene.photo(), frame), cells[inside], places[inside]


def unit_rows(vectors: Singles) -> Singles:
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(norms, 1e-12)[:, None])
