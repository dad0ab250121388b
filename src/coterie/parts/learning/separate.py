"""Section 5 of the paper: a linear SVM for each part, with rounds of hard negatives."""

from collections.abc import Sequence

import numpy as np

from coterie._base.arrays import Floats, Mask, Singles
from coterie.parts import boxes
from coterie.parts.learning import svm
from coterie.parts.learning.cliques import RADIUS
from coterie.parts.learning.patches import box_view
from coterie.parts.learning.training import Example, LabelledImage, Training
from coterie.parts.learning.whitening import background
from coterie.parts.star import Star, fit_deformation, peaks

_FIRST_NEGATIVES = 2000
_ROUNDS = 3
_NEGATIVES_A_ROUND, _PHOTOS_A_ROUND, _CELLS_A_LEVEL = 1000, 50, 4000
_CLEARANCE = 60.0
"""Normalised pixels. A patch further than this from its part is a negative, even in the box."""
_COST, _WEIGHT_OF_POSITIVES = 0.07, 400
"""The SVM's cost for one negative of unit length; and how many negatives all positives equal."""


def train_separately(
    job: Training, matched: Sequence[Example], offsets: Floats
) -> tuple[Star, Floats]:
    """The trained star and its offsets in all objects, from those in the matched objects."""
    first = background(job, _FIRST_NEGATIVES, outside=True)
    if not len(first):
        first = background(job, _FIRST_NEGATIVES)
    examples, positives, offsets = _place_all(job, matched, offsets, first.mean(axis=0))
    length = max(float(np.sqrt(np.square(first).sum(axis=1).mean())), 1e-6)

    def fit(task: tuple[tuple[Singles, Singles], np.random.Generator]) -> tuple[Singles, Mask]:
        """The weights with the bias last, and which negatives are worth keeping."""
        (good, bad), random = task
        samples = np.pad(np.concatenate([good, bad]) / length, [(0, 0), (0, 1)], constant_values=1)
        signs = np.repeat([1.0, -1.0], [len(good), len(bad)])
        costs = _COST * np.where(signs > 0, _WEIGHT_OF_POSITIVES / len(good), 1.0)
        weights, slack = svm.train(samples, signs, costs, np.ones(len(samples)), random)
        return weights, slack[len(good) :] > -0.3

    negatives = [first] * offsets.shape[1]
    for round_ in range(_ROUNDS + 1):
        tasks = job.seeded(list(zip(positives.swapaxes(0, 1), negatives, strict=True)))
        fitted = job.workers.map("Training", fit, tasks)
        weights = np.array([row for row, _ in fitted])
        filters, biases = weights[:, :-1] / length, weights[:, -1].astype(float)
        if round_ < _ROUNDS:
            hard = _hard_negatives(job, examples, offsets, filters, biases)
            negatives = [
                np.concatenate([old[kept], new])
                for old, (_, kept), new in zip(negatives, fitted, hard, strict=True)
            ]
    deformation = fit_deformation(offsets, job.recipe.stiffness)
    return Star(filters, deformation, biases.sum(keepdims=True)), offsets


def _place_all(
    job: Training, matched: Sequence[Example], offsets: Floats, usual: Singles
) -> tuple[list[Example], Singles, Floats]:
    """All objects, with their parts' patches and offsets.

    Those that took no part in matching get the nearby patch most like each part's mean.
    """

    def cut(task: tuple[Example, Floats]) -> tuple[Singles, Floats]:
        view, cells, places = box_view(job, task[0])
        nearest = np.square(places[:, None] - task[1]).sum(axis=2).argmin(axis=0)
        return view.features.patches(cells[nearest]), places[nearest]

    def seek(example: Example) -> tuple[Singles, Floats]:
        view, cells, places = box_view(job, example)
        similarity = view.features.responses(means)[:, cells[:, 1], cells[:, 0]].T
        distances = np.linalg.norm(places[:, None] - offsets.mean(axis=0), axis=2)
        far = distances > np.maximum(RADIUS * job.scales.size[1], distances.min(axis=0))
        best = np.where(far, -np.inf, similarity).argmax(axis=0)
        return view.features.patches(cells[best]), places[best]

    placed = job.workers.map("Placing parts", cut, list(zip(matched, offsets, strict=True)))
    means = np.mean([patches for patches, _ in placed], axis=0) - usual
    done = set(map(id, matched))
    rest = [example for example in job.examples if id(example) not in done]
    placed += job.workers.map("Placing parts", seek, rest)
    patches, places = map(np.array, zip(*placed, strict=True))
    return [*matched, *rest], patches, places


def _hard_negatives(
    job: Training, examples: list[Example], offsets: Floats, filters: Singles, biases: Floats
) -> list[Singles]:
    """For each part, the patches that score best though they are not near it."""
    steps = np.array([example.step for example in examples])
    middles = boxes.centres(np.array([example.box for example in examples]))
    true = middles[:, None] + offsets * steps[:, None, None]
    clearance = steps * _CLEARANCE / job.unit
    tasks = [
        (scene, np.array([example.scene is scene for example in examples]), random)
        for scene, random in job.sample_scenes(_PHOTOS_A_ROUND)
    ]
    most = -(-_NEGATIVES_A_ROUND // len(tasks))

    def mine(task: tuple[LabelledImage, Mask, np.random.Generator]) -> list[Singles]:
        scene, here, random = task
        scores: list[list[Singles]] = [[] for _ in filters]
        patches: list[list[Singles]] = [[] for _ in filters]
        for frame, features in job.random_pyramid(scene, random, _CELLS_A_LEVEL):
            for part, response in enumerate(features.responses(filters)[..., : features.columns]):
                y, x = peaks(np.ascontiguousarray(response), -1 - biases[part], 2 * most)
                points = frame.to_photo(np.column_stack([x, y]) + 0.5)
                away = np.linalg.norm(points[:, None] - true[here, part], axis=2) > clearance[here]
                wrong = away.all(axis=1) & ~boxes.holding(scene.ignore, points)
                scores[part].append(response[y, x][wrong])
                patches[part].append(features.patches(np.column_stack([x, y])[wrong]))
        return [
            np.concatenate(found)[np.argsort(-np.concatenate(score))[:most]]
            for score, found in zip(scores, patches, strict=True)
        ]

    found = job.workers.map("Mining negatives", mine, tasks)
    return [np.concatenate(part) for part in zip(*found, strict=True)]
