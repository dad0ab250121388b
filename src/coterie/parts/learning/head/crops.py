"""Training batches: distorted crops of the photos, and what the head should say in each cell."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from coterie._base.arrays import Floats, Mask, Singles
from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.head.inputs import CELL, SIZE, describe, extents, sample_tokens
from coterie.parts.head.layers import Neighbours, neighbours
from coterie.parts.learning.head.scenes import Scene
from coterie.parts.learning.head.symmetry import Symmetry
from coterie.parts.photo import Frame, Rotation
from coterie.parts.scales import Scales

CROPS, _SIDE = 8, 12
"""Crops a batch, and cells a side."""
_ON_OBJECTS = 0.7
"""The share of crops that show a chosen object. The rest lie anywhere, at any scale."""
_OCTAVES, _WRONG_OCTAVES, _WRONG_SCALE = 0.25, 0.75, 0.15
"""The standard deviation of an object's scale; and a larger one, with its share of crops."""
_STRETCH, _TILT = 0.05, 0.08
_OBLIQUE = 0.3
"""The share of turns that are no right angle. After those, an object's box is only a guess."""
_WRONG_SIDE = 0.2
"""The share of crops that are mirrored to serve as negatives, where a mirror image is wrong."""
_BRIGHTNESS, _TINT, _HAZE = 0.2, 0.035, 8.0
_TOKEN_DROPOUT = 0.3
_PEAK, _NARROWEST = 0.22, 0.6
"""The standard deviation of a target's peak: a share of its box, but at least so many cells."""
_RIGHT_SCALE, _SCALE_FALL = 0.2, 0.45
"""A target is full within so many octaves of `SIZE`, and then falls with this deviation."""
_CELLS = np.indices((_SIDE, _SIDE)).T.reshape(-1, 2) + 0.5


class Batch(NamedTuple):
    """A row for each cell that lies on a photo."""

    inputs: Singles
    around: Neighbours
    targets: Singles
    """For each class, from 0 to 1; or NaN where the cell lies in an ignored region."""
    boxes: Floats
    """The box of the cell's object, from its middle."""


class _Crop(NamedTuple):
    pixels: Pixels
    inside: Mask
    tokens: Singles | None
    targets: Singles
    boxes: Floats


class Cropper:
    """Draws batches from some scenes, which it holds in memory."""

    def __init__(
        self, scenes: Sequence[Scene], classes: int, scales: Scales, symmetry: Symmetry
    ) -> None:
        self._scenes, self._photos = scenes, [scene.coarsened(scales) for scene in scenes]
        self._classes, self._scales, self._symmetry = classes, scales, symmetry
        self._objects = np.vstack([scene.boxes for scene in scenes])
        self._extents = extents(self._objects)
        self._owners = np.repeat(np.arange(len(scenes)), [len(scene.boxes) for scene in scenes])
        labels = self._labels = np.concatenate([scene.labels for scene in scenes])
        # Rare classes are drawn more often than their share, but not as often as common ones.
        weights = np.array([scene.weight for scene in scenes])
        own = weights[self._owners]
        self._odds = np.cumsum(own * np.bincount(labels, own)[labels] ** -0.5)
        self._scene_odds = np.cumsum(weights)

    def batch(self, random: np.random.Generator) -> Batch:
        crops = [self._crop(random) for _ in range(CROPS)]
        inside = np.array([crop.inside for crop in crops])
        inputs = describe(np.vstack([crop.pixels for crop in crops])).reshape(*inside.shape, -1)
        inputs = inputs[inside]
        if tokens := [crop.tokens for crop in crops if crop.tokens is not None]:
            inputs = np.hstack([inputs, np.vstack(tokens)])
        targets = np.vstack([crop.targets for crop in crops])[inside.ravel()]
        found = np.vstack([crop.boxes for crop in crops])[inside.ravel()]
        return Batch(inputs, neighbours(inside), targets, found)

    def _crop(self, random: np.random.Generator) -> _Crop:
        k, middle, step, label = self._place(random)
        alone = label in self._symmetry.turning
        steps = step * np.exp(random.normal(0, _STRETCH) * np.array([1, -1]))
        turn = Rotation(self._angle(random, self._symmetry.any_turn or alone), middle)
        frame = Frame(middle - steps * _SIDE / 2, steps, _SIDE, _SIDE, turn)
        flips = 0.5 if self._symmetry.mirror else _WRONG_SIDE * self._symmetry.mirror_is_wrong
        side = -1 if random.random() < flips else 1
        scene, photo = self._scenes[k], self._photos[k]
        places = frame.middles()[:, ::side]
        inside, tokens = photo.holds(places), None
        if photo.tokens:
            tokens = sample_tokens(photo.tokens, places[inside], steps)
            tokens *= (random.random(tokens.shape[1]) > _TOKEN_DROPOUT) / (1 - _TOKEN_DROPOUT)
        targets, found = self._targets(scene, frame, side)
        if side < 0 and self._symmetry.mirror_is_wrong:
            targets[:] = 0
        if alone:  # The classes that stand upright may now be on their heads.
            others = ~np.isin(np.arange(self._classes), self._symmetry.turning)
            targets[(targets > 0.01) & others] = np.nan
        for label in set(scene.ignore_labels.tolist()):
            ignored = boxes.holding(
                scene.ignore[scene.ignore_labels == label], places.reshape(-1, 2)
            )
            targets[ignored & (targets[:, label] < 0.1), label] = np.nan
        pixels = _relit(photo.view(frame, CELL), random)[:, ::side]
        return _Crop(pixels, inside, tokens, targets, found)

    def _place(self, random: np.random.Generator) -> tuple[int, Floats, float, int | None]:
        """A scene, a point in it, a number of pixels a cell, and the class that is aimed at."""
        if random.random() < _ON_OBJECTS and len(self._odds):
            k = _drawn(self._odds, random)
            spread = _WRONG_OCTAVES if random.random() < _WRONG_SCALE else _OCTAVES
            step = self._extents[k] / SIZE * 2 ** random.normal(0, spread)
            shift = random.uniform(-1, 1, 2) * step * (_SIDE - SIZE) / 2
            return self._owners[k], boxes.centres(self._objects[k]) + shift, step, self._labels[k]
        scene = _drawn(self._scene_odds, random)
        size = self._scenes[scene].photo.size
        finest, coarsest = 2 * self._scales.finest(*size), 2 * self._scales.coarsest(*size)
        step = finest * max(coarsest / finest, 1) ** random.random() ** 1.5
        return scene, random.uniform(0.1, 0.9, 2) * size, step, None

    def _angle(self, random: np.random.Generator, any_turn: bool) -> float:
        if any_turn and random.random() < _OBLIQUE:
            return random.uniform(0, 2 * math.pi)
        turns = 4 if any_turn else 2 if self._symmetry.half_turn else 1
        return random.normal(0, _TILT) + 2 * math.pi * int(random.integers(turns)) / turns

    def _targets(self, scene: Scene, frame: Frame, side: int) -> tuple[Singles, Floats]:
        """A peak on each object whose centre is in the crop. Each cell takes the highest."""
        targets, matrix = np.zeros((len(_CELLS), self._classes), np.float32), frame.turn.matrix
        centres = (boxes.centres(scene.boxes) - frame.turn.pivot) @ matrix / frame.step * (side, 1)
        near = (abs(centres) < _SIDE / 2).all(axis=1)
        if not near.any():
            return targets, np.zeros((len(_CELLS), 4))
        # A turned box is that of the turned ellipse within it.
        sizes = np.sqrt(boxes.sizes(scene.boxes[near]) ** 2 @ matrix**2) / frame.step
        offsets = centres[near] + _SIDE / 2 - _CELLS[:, None]
        octaves = abs(np.log2(extents(boxes.around(centres[near], sizes)) / SIZE))
        distances = np.square(offsets / np.maximum(_PEAK * sizes, _NARROWEST)) @ (1.0, 1.0)
        distances += np.square(np.maximum(octaves - _RIGHT_SCALE, 0) / _SCALE_FALL)
        cells, own = np.arange(len(_CELLS)), distances.argmin(axis=1)
        targets[cells, scene.labels[near][own]] = np.exp(-distances[cells, own] / 2)
        return targets, boxes.around(offsets[cells, own], sizes[own])


def _drawn(cumulative: Floats, random: np.random.Generator) -> int:
    return int(np.searchsorted(cumulative, random.random() * cumulative[-1]))


def _relit(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """Under another exposure and white balance."""
    gains = np.exp(random.normal(0, _BRIGHTNESS) + random.normal(0, _TINT, 3))
    offset = random.normal(0, _HAZE) + 50 * (1 - gains.mean())
    change = np.column_stack([np.diag(gains), np.full(3, offset)])
    return np.asarray(cv2.transform(pixels, change), np.uint8)
