"""From a data set to a job per class: check it, read the photos, and set up the descriptor."""

import functools
import logging
from collections.abc import Callable, Sequence

import numpy as np

from coterie.errors import InputError
from coterie.images import read_image
from coterie.parts import boxes
from coterie.parts.checks import LEARNABLE_SHARE, DataError, inspect
from coterie.parts.dataset import Dataset, Entry, Label
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.descriptors.feature_context import FeatureContext
from coterie.parts.descriptors.hog import Hog
from coterie.parts.learning.job import Job, Scene
from coterie.parts.learning.recipe import Recipe
from coterie.parts.photo import Frame, Photo
from coterie.parts.workers import Workers

MIN_EXAMPLES = 3
MIN_AREA = 14**2
"""Smaller boxes, in pixels, show too little to learn from."""
_KEPT_BYTES = 400 * 2**20
"""Photos past this are read again whenever they are needed."""
_VOCABULARY_OBJECTS = 60


def prepare(dataset: Dataset, recipe: Recipe, workers: Workers, seed: int) -> list[Job]:
    labels = dataset.class_names
    photos, sizes = _read(dataset, workers)
    scenes = [
        [_scene(label, *row) for row in zip(dataset._entries, photos, sizes, strict=True)]
        for label in labels
    ]
    _check_counts(dataset, scenes)
    random = np.random.default_rng(seed)
    every = [scene for one_class in scenes for scene in one_class]
    unit = recipe.unit(np.concatenate([scene.boxes for scene in every]))
    descriptor = _descriptor(recipe, unit, every, random)
    return [
        Job(label, recipe, descriptor, unit, one_class, workers, own)
        for label, one_class, own in zip(labels, scenes, random.spawn(len(labels)), strict=True)
    ]


def _read(
    dataset: Dataset, workers: Workers
) -> tuple[list[Callable[[], Photo]], list[tuple[int, int]]]:
    def read(entry: Entry) -> tuple[Photo | None, list[str]]:
        pixels, faults = inspect(entry, LEARNABLE_SHARE)
        return (None if pixels is None else Photo(pixels)), faults

    def again(entry: Entry) -> Photo:
        return Photo(read_image(entry.image, entry.place))

    photos: list[Callable[[], Photo]] = []
    sizes, faults, room = [], [], _KEPT_BYTES
    entries = dataset._entries
    for entry, (photo, wrong) in zip(
        entries, workers.stream("Reading images", read, entries), strict=True
    ):
        faults.append(wrong)
        if photo:
            room -= photo.nbytes
            kept = functools.partial(lambda photo: photo, photo)
            photos.append(kept if room > 0 else functools.partial(again, entry))
            sizes.append((photo.width, photo.height))
    if any(faults):
        raise DataError(faults)
    return photos, sizes


def _scene(label: Label, entry: Entry, photo: Callable[[], Photo], size: tuple[int, int]) -> Scene:
    objects = boxes.clipped(entry.objects(label), *size)
    tiny = (boxes.areas(objects) < MIN_AREA) | (boxes.sizes(objects).min(axis=1) < 2)
    return Scene(photo, size, objects[~tiny], np.vstack([entry.regions(label), objects[tiny]]))


def _check_counts(dataset: Dataset, scenes: Sequence[Sequence[Scene]]) -> None:
    if not scenes:
        raise InputError(f"too few examples: expected at least {MIN_EXAMPLES} boxes, found none")
    faults = []
    for label, one_class in zip(dataset.class_names, scenes, strict=True):
        usable = sum(len(scene.boxes) for scene in one_class)
        tiny = sum(map(len, dataset.boxes(label))) - usable
        small = f"{tiny} under {MIN_AREA} pixels in area or 2 across"
        if usable < MIN_EXAMPLES:
            faults.append(
                f'too few examples of "{label}": expected at least {MIN_EXAMPLES} boxes, found '
                f"{usable}" + (f", and {small} (are the coordinates in pixels?)" if tiny else "")
            )
        elif tiny:
            logging.getLogger("coterie").warning(f'Ignoring boxes of "{label}": {small}.')
    if faults:
        raise InputError("; ".join(faults))


def _descriptor(
    recipe: Recipe, unit: float, scenes: Sequence[Scene], random: np.random.Generator
) -> Descriptor:
    span = max(3, 2 * round((recipe.patch / unit - 1) / 2) + 1)
    if recipe.descriptor == Hog.name:
        return Hog(span)
    objects = [(scene, box) for scene in scenes for box in scene.boxes]
    crops = []
    for k in random.permutation(len(objects))[:_VOCABULARY_OBJECTS]:
        scene, box = objects[k]
        wider = boxes.around(boxes.centres(box), 1.5 * boxes.sizes(box))
        frame = Frame.over(boxes.clipped(wider, *scene.size), unit / recipe.magnification(box))
        crops.append(scene.photo().view(frame, FeatureContext.cell))
    return FeatureContext.learn(span, crops, random)
