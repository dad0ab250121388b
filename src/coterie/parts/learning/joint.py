"""Training all filters as one SVM, whose examples are whole placements of the star.

Each round finds the star anew on slightly turned and stretched copies of the training objects,
adds the worst false alarms as negatives, and trains again.
"""

import math
from typing import NamedTuple

import numpy as np

from coterie.parts import boxes
from coterie.parts.arrays import Flags, Singles
from coterie.parts.box_rule import BoxRule
from coterie.parts.learning import svm
from coterie.parts.learning.job import Example, Job, Scene, View
from coterie.parts.learning.shape import Shape
from coterie.parts.learning.sightings import Spotter
from coterie.parts.learning.whitening import Whitener
from coterie.parts.star import Placements, Scanner, Star
from coterie.problem.arrays import Floats, Indices

_BIAS = 2.0
_MAX_NEGATIVES = 3000


class _Samples(NamedTuple):
    looks: Singles
    """The whitened patches of all parts, end to end."""
    offsets: Floats
    sides: Indices

    @classmethod
    def join(cls, some: list["_Samples"]) -> "_Samples":
        return cls(*map(np.concatenate, zip(*some, strict=True)))

    def take(self, which: Indices | Flags) -> "_Samples":
        return _Samples(self.looks[which], self.offsets[which], self.sides[which])


class JointTrainer:
    def __init__(self, job: Job, whitener: Whitener) -> None:
        self._job, self._whitener = job, whitener

    def train(
        self, looks: Singles, offsets: Floats, box_rule: BoxRule
    ) -> tuple[Star, BoxRule, Floats]:
        """Start from the matched parts: (objects, parts, ...) whitened patches and offsets."""
        job, recipe = self._job, self._job.recipe
        shape, _ = Shape.fit(job, offsets)
        # In whitened space a part's mean is its linear discriminant. Objects score about 1.
        mean = looks.mean(axis=0)
        weights, bias = mean * np.float32(2 / np.square(mean).sum()), -1.0
        negatives = _Samples(
            np.zeros((0, mean.size), np.float32), offsets[:0], np.zeros(0, np.int64)
        )
        for round_ in range(recipe.rounds + 1):
            scanner = Scanner(self._star(weights, bias, shape), job.descriptor)
            spotter = Spotter(job, scanner, box_rule)
            positives, targets = self._positives(spotter)
            box_rule = BoxRule.fit(positives.offsets, targets, np.ones(len(targets)), recipe.ridge)
            if round_ < recipe.rounds - 1:
                shape, _ = Shape.fit(job, positives.offsets)
            if round_ == 0 or recipe.lda:
                mean = positives.looks.mean(axis=0).reshape(mean.shape)
                weights = mean * np.float32(2 / np.square(mean).sum())
                continue
            negatives = _Samples.join([negatives, *self._negatives(spotter)])
            weights, bias, slack = self._fit(positives, negatives, shape)
            weights = weights.reshape(mean.shape)
            hardest = np.argsort(-slack)[:_MAX_NEGATIVES]
            negatives = negatives.take(hardest[slack[hardest] > -0.2])
        star = self._star(weights, bias, shape)
        counts = (
            np.bincount(positives.sides, minlength=2) * len(job.examples) / len(positives.sides)
        )
        odds = (counts + 1) / (counts.max() + 1)
        star.biases[:] += recipe.side_prior * np.log(odds.clip(0.05))[: len(star.biases), None]
        return star, box_rule, positives.offsets

    def _star(self, weights: Singles, bias: float, shape: Shape) -> Star:
        filters, shift = self._whitener.filters(weights)
        sides = 1 + self._job.recipe.mirror
        return Star(filters, *shape, np.full((sides, len(shape.rests)), bias + shift))

    def _samples(self, seen: list[tuple[View, Placements]]) -> _Samples:
        patches = [found.patches(view.features, self._job.descriptor) for view, found in seen]
        looks = self._whitener(np.concatenate(patches))
        offsets = np.concatenate([found.offsets for _, found in seen]).astype(float)
        return _Samples(
            looks.reshape(len(looks), math.prod(looks.shape[1:])),
            offsets,
            np.concatenate([found.side for _, found in seen]),
        )

    def _positives(self, spotter: Spotter) -> tuple[_Samples, Floats]:
        job, recipe = self._job, self._job.recipe
        chosen = [job.examples[k] for k in job.some(len(job.examples), 1000)]
        copies = max(1, recipe.views // len(chosen))

        def sight(task: tuple[Example, np.random.Generator]) -> tuple[_Samples, Floats]:
            example, random = task
            photo = example.scene.photo()
            best = max(spotter.across_scales(example, photo), key=lambda seen: seen.merit)
            seen = [best]
            for _ in range(copies - 1):
                stretch = np.exp(random.normal(0, recipe.stretch, 2))
                step, turn = best.view.frame.step * stretch, random.normal(0, recipe.turn)
                seen.append(spotter.sight(example, photo, step, turn))
            targets = np.concatenate([BoxRule.targets(s.found, s.box) for s in seen])
            return self._samples([(s.view, s.found) for s in seen]), targets

        tasks = list(zip(chosen, job.random.spawn(len(chosen)), strict=True))
        samples, targets = zip(*job.workers.map("Placing parts", sight, tasks), strict=True)
        return _Samples.join(list(samples)), np.concatenate(targets)

    def _negatives(self, spotter: Spotter) -> list[_Samples]:
        job, recipe = self._job, self._job.recipe
        tasks = job.some_scenes()
        most = max(recipe.per_image, 800 // len(tasks))

        def mine(task: tuple[Scene, np.random.Generator]) -> _Samples | None:
            scene, random = task
            seen = []
            for view in job.glances(scene, random, recipe.mine_cells):
                found = spotter.scanner.scan(view.features).peaks(-1.1, 4 * most)
                where = boxes.clipped(
                    view.frame.to_photo(spotter.box_rule.boxes(found)), *scene.size
                )
                wrong = boxes.iou(where, scene.boxes).max(axis=1, initial=0) < recipe.neg_iou
                wrong &= boxes.covered(where, scene.ignore).max(axis=1, initial=0) < 0.5
                seen.append((view, found.take(wrong)))
            scores = np.sort(np.concatenate([np.zeros(0), *(found.score for _, found in seen)]))
            if not len(scores):
                return None
            least = scores[-most:][0]
            return self._samples(
                [(v, f.take(np.flatnonzero(f.score >= least)[:most])) for v, f in seen]
            )

        return [found for found in job.workers.map("Mining negatives", mine, tasks) if found]

    def _fit(
        self, positives: _Samples, negatives: _Samples, shape: Shape
    ) -> tuple[Singles, float, Floats]:
        job, recipe, count = self._job, self._job.recipe, len(positives.looks)
        offsets = np.concatenate([positives.offsets, negatives.offsets])
        strain = np.min([shape.strain(offsets, k) for k in range(len(shape.rests))], axis=0)
        samples = np.empty((len(offsets), positives.looks.shape[1] + 1), np.float32)
        samples[:count, :-1], samples[count:, :-1] = positives.looks, negatives.looks
        samples[:, -1] = _BIAS
        signs = np.where(np.arange(len(samples)) < count, 1.0, -1.0)
        mean = positives.looks.mean(axis=0)
        prior = np.append(mean * (2 * recipe.prior / (mean @ mean)), -recipe.prior / _BIAS).astype(
            np.float32
        )
        costs = recipe.C / 100 * np.where(signs > 0, recipe.balance * 400 / count, 1.0)
        margins = 1 + signs * (strain - samples @ prior)
        weights, slack = svm.train(samples, signs, costs, margins, job.random)
        weights += prior
        return weights[:-1], _BIAS * float(weights[-1]), slack[count:]
