"""Learning an `Outline`: a logistic regression for the mask, and two ridge regressions on it."""

import numpy as np
from scipy.special import expit

from coterie._base.arrays import Floats, Singles
from coterie.parts import boxes
from coterie.parts.ensemble import Ensemble
from coterie.parts.learning.training import LabelledImage, Training
from coterie.parts.model import ClassModel
from coterie.parts.outline import LARGEST_MOVE, Outline, changes, features, masked, moved, profiles
from coterie.parts.scales import SearchRange

_SCENES = 100
_TOKENS_A_SIDE = 200
"""How many tokens are drawn from each photo, inside its boxes and outside them."""
_MASK_RIDGE = 0.01
"""So strong that the mask follows the object, and not the background that its box takes in."""
_NEWTON_STEPS = 6
_RIDGE = 0.003
_JITTERED = 2500
_MOVE_SPREAD, _QUALITY_SPREAD = 0.12, 0.3
_PEAKS_A_PHOTO = 60


def fit_outline(job: Training, model: ClassModel) -> Outline:
    scenes, random = [scene for scene, _ in job.sample_scenes(_SCENES)], job.random
    ensemble = Ensemble(job.descriptor, [model])

    def peaks(scene: LabelledImage) -> Floats:
        found = ensemble.candidates(scene.photo(), SearchRange())[0].peaks.boxes[:_PEAKS_A_PHOTO]
        return found[~scene.ignores(boxes.clipped(found, *scene.size))]

    found = job.workers.map("Fitting outlines", peaks, scenes)
    weights = _fit_mask(scenes, random)
    masks = [masked(scene.tokens, weights) for scene in scenes]
    copies = -(-_JITTERED // sum(len(scene.boxes) for scene in scenes))
    true = [np.repeat(scene.boxes, copies, axis=0) for scene in scenes]

    near = [_jittered(some, _MOVE_SPREAD, random) for some in true]
    wanted = changes(np.concatenate(near), np.concatenate(true)).clip(-LARGEST_MOVE, LARGEST_MOVE)
    move = _ridge(job, list(map(profiles, masks, near)), wanted, wanted * [-1, 1, 1, 1])

    seen, overlaps = [], []
    for scene, mask, peaked, some in zip(scenes, masks, found, true, strict=True):
        tried = moved(peaked, features(profiles(mask, peaked)) @ move)
        tried = np.concatenate([tried, _jittered(some, _QUALITY_SPREAD, random)])
        seen.append(profiles(mask, tried))
        overlaps.append(boxes.iou(boxes.clipped(tried, *scene.size), scene.boxes).max(1, initial=0))
    quality = np.concatenate(overlaps)
    return Outline(weights, move, _ridge(job, seen, quality, quality))


def _fit_mask(scenes: list[LabelledImage], random: np.random.Generator) -> Singles:
    drawn, labels = [], []
    for scene in scenes:
        points = scene.tokens.middles().reshape(-1, 2)
        inside = boxes.holding(scene.boxes, points)
        for label, among in enumerate((~inside & ~boxes.holding(scene.ignore, points), inside)):
            if among.any():
                chosen = random.choice(np.flatnonzero(among), _TOKENS_A_SIDE)
                drawn.append(scene.tokens.values.reshape(len(points), -1)[chosen])
                labels += [label] * _TOKENS_A_SIDE
    tokens = np.pad(np.concatenate(drawn), [(0, 0), (0, 1)], constant_values=1)
    weights = np.zeros(tokens.shape[1], np.float32)
    penalty = len(tokens) * _MASK_RIDGE * np.diag([*np.ones(len(weights) - 1), 0.01])
    for _ in range(_NEWTON_STEPS):
        chance = expit(tokens @ weights)
        scaled = tokens * np.sqrt(chance * (1 - chance))[:, None]
        slope = (chance - np.array(labels, np.float32)) @ tokens + penalty @ weights
        weights -= np.linalg.solve(scaled.T @ scaled + penalty, slope)
    return weights


def _jittered(true: Floats, spread: float, random: np.random.Generator) -> Floats:
    """Boxes that are wrong by anything from nothing to about twice `spread`."""
    shift, stretch, zoom = random.normal(0, spread, (3, len(true), 2))
    severity = 1.5 * random.random((2, len(true), 1))
    middle = boxes.centres(true) + 0.6 * shift * severity[0] * boxes.sizes(true)
    return boxes.around(middle, boxes.sizes(true) * np.exp((stretch + zoom[:, :1]) * severity[1]))


def _ridge(job: Training, seen: list[Singles], wanted: Floats, if_mirrored: Floats) -> Singles:
    plain = np.concatenate(seen)
    inputs = features(plain)
    if job.recipe.mirror:
        mirrored = np.stack([plain[:, 0, ::-1], plain[:, 1]], axis=1)
        inputs, wanted = (
            np.vstack([inputs, features(mirrored)]),
            np.concatenate([wanted, if_mirrored]),
        )
    spread = inputs.T @ inputs + _RIDGE * len(inputs) * np.eye(inputs.shape[1])
    return np.ascontiguousarray(np.linalg.solve(spread, inputs.T @ wanted), np.float32)
