"""The SVM's samples: placements on objects (positives) and false alarms (negatives)."""

import math
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices, Mask, Singles
from coterie.parts import boxes
from coterie.parts.box_rule import BoxRule
from coterie.parts.learning.latent import LatentSearch
from coterie.parts.learning.training import Example, LabelledImage, View
from coterie.parts.learning.whitening import Whitener
from coterie.parts.star import Placements

_COPIES = 250
"""About how many positives there are. With fewer objects, the rest are distorted copies."""
_MAX_OBJECTS, _OBJECTS_FOR_PLACING = 1000, 40
_STRETCH, _TURN = 0.06, 0.08
"""Standard deviations of a copy's log scale on each axis, and of its angle in radians."""

_NEGATIVES_A_ROUND = 800
_NEGATIVES_A_PHOTO = 12
_CELLS_A_LEVEL = 6000
_WRONG = 0.35
"""A box whose IoU with every object is below this is a negative, even inside an object."""


class Samples(NamedTuple):
    vectors: Singles
    """The whitened patches of all parts, end to end."""
    offsets: Floats
    sides: Indices

    @classmethod
    def of(
        cls, seen: list[tuple[View, Placements]], latent: LatentSearch, white: Whitener
    ) -> "Samples":
        descriptor = latent.job.descriptor
        vectors = white(
            np.concatenate([one.patches(view.features, descriptor) for view, one in seen])
        )
        return cls(
            vectors.reshape(len(vectors), math.prod(vectors.shape[1:])),
            np.concatenate([one.offsets for _, one in seen]),
            np.concatenate([one.side for _, one in seen]),
        )

    @classmethod
    def join(cls, some: list["Samples"]) -> "Samples":
        return cls._make(map(np.concatenate, zip(*some, strict=True)))

    def take(self, which: Indices | Mask) -> "Samples":
        return Samples(self.vectors[which], self.offsets[which], self.sides[which])


def latent_positives(latent: LatentSearch, whitener: Whitener) -> tuple[Samples, Floats]:
    """Placements on each object and on distorted copies, and their box regression targets."""
    job = latent.job
    most, copies = (_MAX_OBJECTS, _COPIES) if job.recipe.searching else (_OBJECTS_FOR_PLACING, 0)
    chosen = [job.examples[k] for k in job.sample(len(job.examples), most)]

    def place(task: tuple[Example, np.random.Generator]) -> tuple[Samples, Floats]:
        example, random = task
        photo = example.scene.photo()
        seen = [latent.best(example, photo)]
        for _ in range(copies // len(chosen) - 1):
            step = seen[0].view.frame.step * np.exp(random.normal(0, _STRETCH, 2))
            seen.append(latent.place(example, photo, step, random.normal(0, _TURN)))
        targets = np.concatenate([BoxRule.targets(one.found, one.box) for one in seen])
        return Samples.of([(one.view, one.found) for one in seen], latent, whitener), targets

    found = job.workers.map("Placing parts", place, job.seeded(chosen))
    return Samples.join([one for one, _ in found]), np.concatenate([boxed for _, boxed in found])


def mine_negatives(latent: LatentSearch, whitener: Whitener) -> list[Samples]:
    """Hard negatives: each photo's best-scoring false alarms, if near the SVM's margin."""
    job = latent.job
    tasks = job.sample_scenes(120)
    most = max(_NEGATIVES_A_PHOTO, _NEGATIVES_A_ROUND // len(tasks))

    def mine(task: tuple[LabelledImage, np.random.Generator]) -> Samples:
        scene, random = task
        seen = []
        for view in job.random_pyramid(scene, random, _CELLS_A_LEVEL):
            found = latent.scanner.scan(view.features).peaks(-1.1, 4 * most)
            where = boxes.clipped(view.frame.to_photo(latent.box_rule.boxes(found)), *scene.size)
            wrong = boxes.iou(where, scene.boxes).max(axis=1, initial=0) < _WRONG
            seen.append((view, found.take(wrong & ~scene.ignores(where))))
        level = np.repeat(np.arange(len(seen)), [len(found.score) for _, found in seen])
        worst = np.zeros(len(level), bool)
        worst[np.argsort(-np.concatenate([found.score for _, found in seen]))[:most]] = True
        seen = [(view, found.take(worst[level == k])) for k, (view, found) in enumerate(seen)]
        return Samples.of(seen, latent, whitener)

    return job.workers.map("Mining negatives", mine, tasks)
