"""Training one network: its loss, and gradient descent on it.

Square layers take Muon's steps (Jordan et al., 2024), which orthogonalise the gradient, and learn
far more from a few hundred batches than Adam's do. The other weights take Adam's.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from coterie._base.arrays import Singles
from coterie.parts import boxes
from coterie.parts.head.inputs import SIZE
from coterie.parts.head.layers import BOX, DILATIONS, WIDTH, Layers
from coterie.parts.head.model import SHIFT, decoded
from coterie.parts.learning.head.crops import CROPS, Batch

_MUON_RATE, _ADAM_RATE, _DECAY = 0.02, 0.006, 0.02
_MOMENTUM, _MEMORY = 0.9, 0.99
_WARM_UP, _COOL_DOWN = 20, 0.7
"""The rate rises over so many steps, and falls to 0 over this share of all."""
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 4
_PRIOR = -3.0
_BOXED = 0.1
"""Cells with a higher target learn their object's box."""
_HUBER = 0.1
_GOOD_IOU = 0.75
"""A cell's target is lowered if its box overlaps the object's less than this."""


class Learner(NamedTuple):
    """A network in training."""

    layers: Layers
    momentum: Layers
    variance: Layers
    steps: int

    @classmethod
    def new(cls, inputs: int, classes: int, random: np.random.Generator) -> "Learner":
        def drawn(spread: float, *shape: int) -> Singles:
            return random.normal(0, spread, shape).astype(np.float32)

        return cls.of(
            Layers(
                drawn(inputs**-0.5, inputs, WIDTH),
                drawn(0.5 * (9 * WIDTH) ** -0.5, len(DILATIONS), 9 * WIDTH, WIDTH),
                drawn(0, len(DILATIONS) + 1, WIDTH),
                drawn(0.01, WIDTH, BOX + classes),
                np.repeat(np.array([0, _PRIOR], np.float32), [BOX, classes]),
            )
        )

    @classmethod
    def of(cls, layers: Layers) -> "Learner":
        zeros = Layers._make(map(np.zeros_like, layers))
        return cls(layers, zeros, zeros, 0)

    def stepped(self, batch: Batch, total: int) -> "Learner":
        """After one more step, of `total` in all."""
        outputs, active = self.layers.forward(batch.inputs, batch.around)
        gradient = self.layers.backward(batch.inputs, batch.around, active, slopes(outputs, batch))
        steps, updated = self.steps + 1, []
        rate = min(steps / _WARM_UP, 1, (total - self.steps) / (_COOL_DOWN * total))
        for name, weights, mean, square, slope in zip(
            Layers._fields, self.layers, self.momentum, self.variance, gradient, strict=True
        ):
            mean = _MOMENTUM * mean + (1 - _MOMENTUM) * slope
            if name in ("stem", "kernels"):
                ahead = _MOMENTUM * mean + (1 - _MOMENTUM) * slope
                step = _MUON_RATE * (_orthogonalised(ahead) + _DECAY * weights)
            else:
                square = _MEMORY * square + (1 - _MEMORY) * slope**2
                step = _ADAM_RATE * mean / (np.sqrt(square / (1 - _MEMORY**steps)) + 1e-8)
            updated.append((weights - rate * step, mean, square))
        layers, momentum, variance = map(Layers._make, zip(*updated, strict=True))
        return Learner(layers, momentum, variance, steps)


def slopes(outputs: Singles, batch: Batch) -> Singles:
    """The gradient of the loss: Huber's on the boxes, and a focal one on the classes.

    Targets are soft, as in the quality focal loss (Li et al., 2020), so that scores do not saturate
    and an unboxed look-alike only lowers them.
    """
    gradient, targets = np.zeros_like(outputs), np.nan_to_num(batch.targets)
    own = np.flatnonzero(targets.max(axis=1) > _BOXED)
    true, ours = batch.boxes[own], decoded(outputs[own])
    wanted = np.hstack([boxes.centres(true) / SHIFT, np.log(boxes.sizes(true) / SIZE)])
    pull = ((outputs[own, :BOX] - wanted) / _HUBER).clip(-1, 1)
    gradient[own, :BOX] = targets[own].max(axis=1, keepdims=True) * pull
    both = np.minimum(ours[:, 2:], true[:, 2:]) - np.maximum(ours[:, :2], true[:, :2])
    shared = both.clip(0).prod(axis=1)
    overlaps = shared / (boxes.areas(ours) + boxes.areas(true) - shared)
    targets[own] *= np.minimum(overlaps / _GOOD_IOU, 1)[:, None]
    errors = (expit(outputs[:, BOX:]) - targets) * ~np.isnan(batch.targets)
    gradient[:, BOX:] = 2 * errors * abs(errors)
    return gradient / np.float32(CROPS)


def _orthogonalised(matrices: Singles) -> Singles:
    """With all but the smallest singular values near 1, by Newton-Schulz on the Gram matrix."""
    gram = matrices.swapaxes(-1, -2) @ matrices
    scale = np.linalg.norm(gram, axis=(-1, -2), keepdims=True) + np.float32(1e-20)
    identity = np.eye(gram.shape[-1], dtype=np.float32)
    gram, factor = gram / scale, identity / np.sqrt(scale)
    for _ in range(_ITERATIONS):
        step = _QUINTIC[0] * identity + _QUINTIC[1] * gram + _QUINTIC[2] * gram @ gram
        gram, factor = step @ gram @ step, factor @ step
    return np.asarray(matrices @ factor)
