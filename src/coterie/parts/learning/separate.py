"""Section 5 of the paper: a linear SVM for each part, with rounds of hard negatives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coterie.parts import boxes
from coterie.parts.arrays import Singles
from coterie.parts.learning import svm
from coterie.parts.learning.cliques import RADIUS
from coterie.parts.learning.job import Example, Job, Scene
from coterie.parts.learning.patches import box_view
from coterie.parts.learning.shape import fit_shape
from coterie.parts.learning.whitening import background
from coterie.parts.star import Star, peaks
from coterie.problem.arrays import Floats

_FIRST_NEGATIVES = 2000
_ROUNDS = 3
_NEGATIVES_A_ROUND, _PHOTOS_A_ROUND, _CELLS_A_LEVEL = 1000, 50, 4000
_CLEARANCE = 60.0
"""Normalised pixels. A patch further than this from its part is a negative, even in the box."""
_COST, _WEIGHT_OF_POSITIVES = 0.07, 400


class _Placed(NamedTuple):
    """The parts of one object."""

    example: Example
    patches: Singles
    offsets: Floats


def train_separately(job: Job, matched: Sequence[Example], offsets: Floats) -> tuple[Star, Floats]:
    """From the offsets of the parts in the matched objects. Also gives those in all objects."""
    first = background(job, _FIRST_NEGATIVES, outside=True)
    if not len(first):
        first = background(job, _FIRST_NEGATIVES)
    placed = _place_all(job, matched, offsets, first.mean(axis=0))
    positives = np.stack([one.patches for one in placed], axis=1)
    # Sizes of descriptors differ; the SVM's cost is stated for those of unit length.
    length = np.float32(max(np.sqrt(np.square(first).sum(axis=1).mean()), 1e-6))
    negatives = [first] * len(positives)

    def fit(task: tuple[int, np.random.Generator]) -> tuple[Singles, float]:
        part, random = task
        count, total = len(placed), len(placed) + len(negatives[part])
        samples = np.ones((total, job.descriptor.length + 1), np.float32)
        samples[:count, :-1], samples[count:, :-1] = positives[part], negatives[part]
        samples[:, :-1] /= length
        signs = np.where(np.arange(total) < count, 1.0, -1.0)
        costs = _COST * np.where(signs > 0, _WEIGHT_OF_POSITIVES / count, 1.0)
        weights, slack = svm.train(samples, signs, costs, np.ones(total), random)
        negatives[part] = negatives[part][slack[count:] > -0.3]
        return weights[:-1] / length, float(weights[-1])

    for round_ in range(_ROUNDS + 1):
        tasks = job.seeded(range(len(positives)))
        filters, biases = map(np.array, zip(*job.workers.map("Training", fit, tasks), strict=True))
        if round_ < _ROUNDS:
            hard = _hard_negatives(job, placed, filters, biases)
            negatives = [np.concatenate(both) for both in zip(negatives, hard, strict=True)]
    offsets = np.array([one.offsets for one in placed])
    return Star(
        filters, fit_shape(offsets, job.recipe.stiffness), biases.sum(keepdims=True)
    ), offsets


def _place_all(
    job: Job, matched: Sequence[Example], offsets: Floats, usual: Singles
) -> list[_Placed]:
    """Objects that took no part in matching get the nearby patch most like each part's mean."""

    def cut(task: tuple[Example, Floats]) -> _Placed:
        view, cells, places = box_view(job, task[0])
        nearest = np.square(places[:, None] - task[1]).sum(axis=2).argmin(axis=0)
        return _Placed(task[0], view.features.patches(cells[nearest]), places[nearest])

    def seek(example: Example) -> _Placed:
        view, cells, places = box_view(job, example)
        likeness = view.features.responses(means)[:, cells[:, 1], cells[:, 0]].T
        distances = np.linalg.norm(places[:, None] - offsets.mean(axis=0), axis=2)
        far = distances > np.maximum(RADIUS * job.scales.size[1], distances.min(axis=0))
        best = np.where(far, -np.inf, likeness).argmax(axis=0)
        return _Placed(example, view.features.patches(cells[best]), places[best])

    placed = job.workers.map("Placing parts", cut, list(zip(matched, offsets, strict=True)))
    means = np.mean([one.patches for one in placed], axis=0) - usual
    done = set(map(id, matched))
    rest = [example for example in job.examples if id(example) not in done]
    return placed + job.workers.map("Placing parts", seek, rest)


def _hard_negatives(
    job: Job, placed: list[_Placed], filters: Singles, biases: Floats
) -> list[Singles]:
    """For each part, the patches that score best though they are not near it."""
    tasks = job.some_scenes(_PHOTOS_A_ROUND)
    most = -(-_NEGATIVES_A_ROUND // len(tasks))
    clearance = _CLEARANCE / job.unit

    def mine(task: tuple[Scene, np.random.Generator]) -> list[Singles]:
        scene, random = task
        here = [one for one in placed if one.example.scene is scene]
        scores: list[list[Singles]] = [[] for _ in filters]
        patches: list[list[Singles]] = [[] for _ in filters]
        for frame, features in job.glances(scene, random, _CELLS_A_LEVEL):
            for part, response in enumerate(features.responses(filters)[..., : features.columns]):
                y, x = peaks(np.ascontiguousarray(response), -1 - biases[part], 2 * most)
                points = frame.to_photo(np.column_stack([x, y]) + 0.5)
                wrong = ~boxes.holding(scene.ignore, points)
                for one in here:
                    true = boxes.centres(one.example.box) + one.offsets[part] * one.example.step
                    wrong &= np.linalg.norm(points - true, axis=1) > clearance * one.example.step
                scores[part].append(response[y, x][wrong])
                patches[part].append(features.patches(np.column_stack([x, y])[wrong]))
        return [
            np.concatenate(found)[np.argsort(-np.concatenate(score))[:most]]
            for score, found in zip(scores, patches, strict=True)
        ]

    found = job.workers.map("Mining negatives", mine, tasks)
    return [np.concatenate(part) for part in zip(*found, strict=True)]
