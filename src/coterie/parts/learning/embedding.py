"""Running the network over the training photos, once each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from coterie._base.arrays import Floats, Indices, Singles
from coterie.parts import boxes
from coterie.parts.descriptors.dinov2 import Dinov2, side_for_stars
from coterie.parts.learning.head.scenes import head_range, joined
from coterie.parts.learning.image_cache import CachedImage
from coterie.parts.learning.training import Training
from coterie.parts.tokens import Tokens
from coterie.parts.workers import Workers

_SAMPLED_PHOTOS = 60
_SAMPLES_A_PHOTO = 150
"""Tokens drawn inside a photo's boxes. As many again are drawn from all of it."""


def embed_images(
    cache: Sequence[CachedImage], descriptor: Dinov2, jobs: Sequence[Training], workers: Workers
) -> Dinov2:
    """Give every photo its tokens, and return the descriptor with its projection fitted."""
    random = jobs[0].random.spawn(1)[0]
    descriptor = replace(descriptor, checkpoint=descriptor.checkpoint.located()[0])
    token_side: Callable[[int, int], int] = partial(side_for_stars, [job.scales for job in jobs])
    if not jobs[0].recipe.as_published:
        token_side = head_range(joined(jobs), any_angle=False).token_side

    def embedded(stage: str, which: Indices) -> list[Tokens]:
        tasks = [(cache[k], token_side(*cache[k].size)) for k in which]
        size = descriptor.batch
        batches = [tasks[first : first + size] for first in range(0, len(tasks), size)]
        found = workers.map(stage, partial(_embed, descriptor), batches)
        return [tokens for batch in found for tokens in batch]

    first, rest = np.split(random.permutation(len(cache)), [_SAMPLED_PHOTOS])
    whole = embedded("Running the network", first)
    objects = [np.concatenate([job.scenes[k].boxes for job in jobs]) for k in first]
    samples = [_samples(*pair, random) for pair in zip(whole, objects, strict=True)]
    descriptor = descriptor.fitted(np.concatenate(samples))
    reduced = list(map(descriptor.reduced, whole))
    del whole
    reduced += embedded("Running the network on the rest", rest)
    for k, tokens in zip((*first, *rest), reduced, strict=True):
        cache[k].tokens = tokens
    return descriptor


def _embed(descriptor: Dinov2, batch: Sequence[tuple[CachedImage, int]]) -> list[Tokens]:
    return descriptor.embed([one() for one, _ in batch], [side for _, side in batch], threads=1)


def _samples(tokens: Tokens, objects: Floats, random: np.random.Generator) -> Singles:
    values = tokens.values.reshape(-1, tokens.values.shape[2])
    inside = values[boxes.holding(objects, tokens.middles().reshape(-1, 2))]
    return np.concatenate(
        [random.choice(some, _SAMPLES_A_PHOTO) for some in (values, inside) if len(some)]
    )
