"""From a data set to what learning needs: check it, read the photos, and set up the descriptor."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from coterie._base.errors import InputError
from coterie._base.extras import require
from coterie._base.warnings import warn
from coterie.parts import boxes
from coterie.parts.checks import RareClassError
from coterie.parts.dataset import Dataset, Entry, Label
from coterie.parts.descriptors.base import Descriptor, check_no_device
from coterie.parts.descriptors.checkpoints import DEFAULT, Checkpoint
from coterie.parts.descriptors.dinov2 import Dinov2
from coterie.parts.descriptors.feature_context import FeatureContext
from coterie.parts.descriptors.hog import Hog
from coterie.parts.learning.embedding import embed_images
from coterie.parts.learning.image_cache import CachedImage, cache_images
from coterie.parts.learning.recipe import Recipe
from coterie.parts.learning.training import MIN_EXAMPLES, LabelledImage, Training
from coterie.parts.photo import Frame
from coterie.parts.workers import Workers, one_blas_thread

_VOCABULARY_OBJECTS = 60


@one_blas_thread()
def prepare(
    dataset: Dataset,
    recipe: Recipe,
    workers: Workers,
    seed: int,
    device: str = "cpu",
    checked: Callable[[], object] = lambda: None,
) -> list[Training]:
    """A job for each class. Each has a scene for every image, in order."""
    labels, cache = dataset.class_names, cache_images(dataset, workers)
    scenes = [
        [_scene(label, recipe, *row) for row in zip(dataset.entries, cache, strict=True)]
        for label in labels
    ]
    _check_counts(dataset, scenes, recipe)
    random = np.random.default_rng(seed)
    every = [scene for one_class in scenes for scene in one_class]
    unit = recipe.unit(np.concatenate([scene.boxes for scene in every]))
    descriptor = _descriptor(recipe, unit, every, random, device)
    checked()
    sharing = replace(workers, shared=tuple(cache))
    jobs = [
        Training(label, recipe, descriptor, unit, one_class, sharing, own)
        for label, one_class, own in zip(labels, scenes, random.spawn(len(labels)), strict=True)
    ]
    if isinstance(descriptor, Dinov2):
        descriptor = embed_images(cache, descriptor, jobs, workers)
    return [replace(job, descriptor=descriptor) for job in jobs]


def _scene(label: Label, recipe: Recipe, entry: Entry, photo: CachedImage) -> LabelledImage:
    objects = boxes.clipped(entry.objects(label), *photo.size)
    tiny = (boxes.areas(objects) < recipe.least_area) | (boxes.sizes(objects).min(axis=1) < 2)
    ignore = np.vstack([entry.regions(label), objects[tiny]])
    return LabelledImage(photo, objects[~tiny], ignore)


def _check_counts(
    dataset: Dataset, scenes: Sequence[Sequence[LabelledImage]], recipe: Recipe
) -> None:
    if not scenes:
        raise InputError(f"too few examples: expected at least {MIN_EXAMPLES} boxes, found none")
    faults = {}
    for label, one_class in zip(dataset.class_names, scenes, strict=True):
        usable = sum(len(scene.boxes) for scene in one_class)
        tiny = sum(map(len, dataset.boxes(label))) - usable
        small = f"{tiny} under {recipe.least_area} pixels in area or 2 across"
        if usable < MIN_EXAMPLES:
            faults[label] = (
                f'too few examples of "{label}": expected at least {MIN_EXAMPLES} boxes, found '
                f"{usable}"
                + (
                    f", and {small} (are the coordinates in pixels?)"
                    if tiny
                    else _misspelt(dataset, label)
                )
            )
        elif tiny:
            warn(f'Ignoring boxes of "{label}": {small}.')
    if faults:
        error = RareClassError("; ".join(faults.values()))
        error.classes = list(faults)
        raise error


def _misspelt(dataset: Dataset, label: Label) -> str:
    """Where a rare class occurs, if it may be a slip for another."""
    others = [str(name) for name in dataset.class_names if name != label]
    close = get_close_matches(str(label), others, n=1)
    place = next((entry.place for entry in dataset.entries if label in entry.classes), None)
    return f' (in {place}; is it "{close[0]}"?)' if close and place else ""


def _descriptor(
    recipe: Recipe,
    unit: float,
    scenes: Sequence[LabelledImage],
    random: np.random.Generator,
    device: str,
) -> Descriptor:
    span = max(3, 2 * round((recipe.patch / unit - 1) / 2) + 1)
    if recipe.descriptor != Dinov2.name:
        check_no_device(device)
    if recipe.descriptor == Hog.name:
        return Hog(span)
    if recipe.descriptor == Dinov2.name:
        require("deep", "The dinov2 descriptor")  # Before any forecast of the time.
        name = DEFAULT if recipe.network is None else recipe.network
        return Dinov2(span, Checkpoint(name), device)
    objects = [(scene, box) for scene in scenes for box in scene.boxes]
    crops = []
    for k in random.permutation(len(objects))[:_VOCABULARY_OBJECTS]:
        scene, box = objects[k]
        wider = boxes.around(boxes.centres(box), 1.5 * boxes.sizes(box))
        frame = Frame.over(boxes.clipped(wider, *scene.size), unit / recipe.magnification(box))
        crops.append(scene.photo().view(frame, FeatureContext.cell))
    return FeatureContext.learn(span, crops, random)
