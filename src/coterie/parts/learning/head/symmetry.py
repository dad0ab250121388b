"""Which flips and turns leave the training objects as they are, and so may distort them.

Cells, and cars from above, have no up and down: turning them teaches every angle. Bottles have,
and a turn or a flip can also make one class another, as with arrows, or the digits 6 and 9.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Indices, Mask, Singles
from coterie.parts import boxes
from coterie.parts.head.inputs import CELL, GRADIENTS, QUARTER, describe
from coterie.parts.learning.head.scenes import Scene
from coterie.parts.learning.patches import unit_rows
from coterie.parts.learning.training import Training
from coterie.parts.photo import Frame

_PHOTOS, _OBJECTS_A_PHOTO = 60, 12
_FEWEST = 12
"""Fewer objects say too little, and are taken to stand upright."""
_UPRIGHT = 0.08
"""Objects stand upright if they share more than this of what differs between top and bottom."""
_ALIGNED = 0.3
"""They lie one way, as bars may, if they share more than this of what a quarter turn changes."""
_PLAIN, _MIRRORED, _HALF_TURN, _UPSIDE_DOWN, _QUARTER_TURN = range(5)


class Symmetry(NamedTuple):
    mirror: bool
    half_turn: bool
    any_turn: bool
    mirror_is_wrong: bool = False
    """Whether the user has said that a mirror image is not the object."""
    turning: tuple[int, ...] = ()
    """Without `any_turn`: the classes that lie every way, among others that do not."""


def symmetry_of(scenes: Sequence[Scene], job: Training) -> Symmetry:
    boxed = [scene for scene in scenes if len(scene.boxes)]
    chosen = [
        (boxed[k], job.sample(len(boxed[k].boxes), _OBJECTS_A_PHOTO))
        for k in job.sample(len(boxed), _PHOTOS)
    ]
    seen = np.concatenate(job.workers.map("Comparing objects", _looks, chosen), axis=2)
    labels = np.concatenate([scene.labels[some] for scene, some in chosen])
    photos = np.repeat(np.arange(len(chosen)), [len(some) for _, some in chosen])
    apart = photos[:, None] != photos
    keeps = _keeps_classes(_normalised(seen[0]), labels, apart)
    gradients = seen.reshape(*seen.shape[:3], -1, QUARTER)[..., :GRADIENTS]
    square, stretched = map(_normalised, gradients)
    alike = apart & (labels[:, None] == labels)
    tilt = stretched[[_PLAIN, _MIRRORED]] - stretched[[_UPSIDE_DOWN, _HALF_TURN]]
    changes = (tilt.sum(axis=0), _UPRIGHT), (square[_PLAIN] - square[_QUARTER_TURN], _ALIGNED)

    def oriented(own: Mask) -> list[bool]:
        return [_agreement(one[own], alike[own][:, own]) > most for one, most in changes]

    upright, aligned = oriented(labels >= 0)
    # Half a turn mirrors a thing like the letter E.
    half_turn = bool(keeps[_HALF_TURN]) and not upright and (job.recipe.mirror or not aligned)
    any_turn = half_turn and bool(keeps[_QUARTER_TURN]) and not aligned
    mirror = job.recipe.mirror and bool(keeps[_MIRRORED])
    mixed = not any_turn and keeps[_HALF_TURN] and keeps[_QUARTER_TURN]
    turning = [k for k in np.unique(labels).tolist() if mixed and not any(oriented(labels == k))]
    return Symmetry(mirror, half_turn, any_turn, not job.recipe.mirror, tuple(turning))


def _looks(task: tuple[Scene, Indices]) -> Singles:
    """By framing (a square about the box, or the box stretched), transform and object."""
    scene, some = task
    photo, found = scene.photo(), []
    for box in scene.boxes[some]:
        square = boxes.around(boxes.centres(box), np.full(2, boxes.sizes(box).max()))
        for window in square, box:
            view = photo.view(Frame.over(window, boxes.sizes(window) / 3), CELL)
            for pixels in view, view[:, ::-1], view[::-1, ::-1], view[::-1], np.rot90(view):
                found.append(describe(np.ascontiguousarray(pixels)))
    return np.reshape(found, (len(some), 2, 5, -1)).transpose(1, 2, 0, 3)


def _normalised(seen: Singles) -> Singles:
    flat = seen.reshape(seen.shape[0] * seen.shape[1], -1)
    return unit_rows(flat - flat.mean(axis=0)).reshape(*seen.shape[:2], -1)


def _keeps_classes(seen: Singles, labels: Indices, apart: Mask) -> Mask:
    """Whether, under each transform, objects are named as well by their nearest neighbours."""
    nearest = np.where(apart, seen @ seen[_PLAIN].T, -np.inf).argmax(axis=2)
    right = labels[nearest] == labels
    groups = np.column_stack([labels[:, None] == np.unique(labels), np.ones(len(labels))])
    lost, gained = (right[_PLAIN] & ~right) @ groups, (~right[_PLAIN] & right) @ groups
    # McNemar's test, for each class and for all, on a loss that is also large.
    clear = np.maximum(2 * np.sqrt(lost + gained), 0.25 * groups.sum(axis=0))
    return np.asarray((lost - gained <= clear).all(axis=1))


def _agreement(changes: Singles, alike: Mask) -> float:
    """How much objects of one class, in different photos, share of what a transform changes."""
    if np.count_nonzero(known := alike.any(axis=1)) < _FEWEST:
        return 1.0
    products = changes @ changes.T
    shared = (products * alike).sum(axis=1)[known] / alike.sum(axis=1)[known]
    return float(shared.mean() / (np.diag(products).mean() + 1e-12))
