"""Latent positives: the best placement of the star model on each training box."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats
from coterie.parts import boxes
from coterie.parts.box_rule import BoxRule
from coterie.parts.learning.training import Example, Training, View
from coterie.parts.photo import Photo, Rotation
from coterie.parts.star import Placements, Scanner, Star

_PLAY = 0.15
"""How far the star's centre may lie from the box's, as a share of the box."""
_OCTAVES = np.linspace(-0.25, 0.25, 5)
_BOX_EXAMPLES = 150


class LatentPositive(NamedTuple):
    """Where the parts lie on one training object."""

    view: View
    found: Placements
    """A single placement."""
    box: Floats
    """The true box, in the view's cells."""
    quality: float
    """The score, plus the IoU of the predicted box."""


class LatentSearch:
    """A star model in training, which can be placed on boxed objects."""

    def __init__(self, job: Training, star: Star, box_rule: BoxRule) -> None:
        self.job, self.star, self.box_rule = job, star, box_rule
        self.scanner = Scanner(star, job.descriptor)

    def place(
        self, example: Example, photo: Photo, step: float | Floats, turn: float = 0.0
    ) -> LatentPositive:
        """The best placement at one scale."""
        job = self.job
        frame = job.frame_around(example, step, job.descriptor.span // 2 + 3)
        frame = frame._replace(turn=Rotation(turn, boxes.centres(example.box)))
        view = job.features(photo, frame)
        scan, box = self.scanner.scan(view.features), frame.to_cells(example.box)
        play = np.maximum(_PLAY * boxes.sizes(box), 1)
        left, top = np.maximum(boxes.centres(box) - play, 0).astype(int)
        right, bottom = (boxes.centres(box) + play).astype(int) + 1
        near = scan.scores[:, top:bottom, left:right]
        y, x = np.divmod(near.reshape(len(near), -1).argmax(axis=1), near.shape[2])
        found = scan.at(np.arange(len(near)), top + y, left + x)
        guesses = boxes.clipped(frame.to_photo(self.box_rule.boxes(found)), *example.scene.size)
        quality = found.score + boxes.iou(guesses, example.box[None])[:, 0]
        return LatentPositive(view, found.take([int(quality.argmax())]), box, float(quality.max()))

    def across_scales(self, example: Example, photo: Photo) -> list[LatentPositive]:
        """Placements at the scales at which detection may meet the object."""
        return [self.place(example, photo, example.step * 2**octave) for octave in _OCTAVES]

    def best(self, example: Example, photo: Photo) -> LatentPositive:
        return max(self.across_scales(example, photo), key=lambda seen: seen.quality)

    def refitted(self) -> "LatentSearch":
        """A copy whose box regression is fitted to the star's own placements."""
        job = self.job

        def pairs(example: Example) -> list[tuple[Floats, Floats]]:
            seen = self.across_scales(example, example.scene.photo())
            return [(one.found.offsets, BoxRule.targets(one.found, one.box)) for one in seen]

        examples = [job.examples[k] for k in job.sample(len(job.examples), _BOX_EXAMPLES)]
        found = chain.from_iterable(job.workers.map("Fitting boxes", pairs, examples))
        offsets, targets = map(np.concatenate, zip(*found, strict=True))
        return LatentSearch(job, self.star, BoxRule.fit(offsets, targets))
