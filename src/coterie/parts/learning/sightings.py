"""Finding the star on the training objects, whose boxes are known."""

from typing import NamedTuple

import numpy as np

from coterie.parts import boxes
from coterie.parts.box_rule import BoxRule
from coterie.parts.learning.job import Example, Job, View
from coterie.parts.photo import Photo
from coterie.parts.star import Placements, Scanner
from coterie.problem.arrays import Floats, Indices

_PLAY = 0.15
"""How far the star's centre may lie from the box's, as a share of the box."""


class Sighting(NamedTuple):
    view: View
    found: Placements
    """One row."""
    box: Floats
    """The true box, in the view's cells."""
    merit: float


class Spotter(NamedTuple):
    job: Job
    scanner: Scanner
    box_rule: BoxRule

    def sight(
        self, example: Example, photo: Photo, step: float | Floats, turn: float = 0.0
    ) -> Sighting:
        """The placement at one scale that scores best, counting how well it fits the box."""
        job = self.job
        frame = job.frame_around(example, step, job.descriptor.span // 2 + 3)._replace(turn=turn)
        view = job.look(photo, frame)
        scan, box = self.scanner.scan(view.features), frame.to_cells(example.box)
        play = np.maximum(_PLAY * boxes.sizes(box), 1)
        left, top = np.maximum(boxes.centres(box) - play, 0).astype(int)
        right, bottom = (boxes.centres(box) + play).astype(int) + 1
        near = scan.scores[:, :, top:bottom, left:right]
        side, layout = np.indices(near.shape[:2]).reshape(2, -1)
        y, x = np.divmod(near.reshape(len(side), -1).argmax(axis=1), near.shape[3])
        found = scan.at(side, layout, top + y, left + x)
        guesses = boxes.clipped(frame.to_photo(self.box_rule.boxes(found)), *example.scene.size)
        merit = found.score + job.recipe.pull * boxes.iou(guesses, example.box[None])[:, 0]
        return Sighting(view, found.take(merit.argmax(keepdims=True)), box, float(merit.max()))

    def across_scales(self, example: Example, photo: Photo) -> list[Sighting]:
        """Sightings at the scales at which detection may meet the object."""
        octaves = self.job.recipe.latent * np.linspace(-1, 1, 5)
        return [self.sight(example, photo, example.step * 2**octave) for octave in octaves]


def fit_box_rule(spotter: Spotter) -> BoxRule:
    """From every training object, as the star finds it at several scales."""
    job = spotter.job

    def pairs(example: Example) -> list[tuple[Indices, Floats]]:
        seen = spotter.across_scales(example, example.scene.photo())
        return [(one.found.offsets, BoxRule.targets(one.found, one.box)) for one in seen]

    examples = [job.examples[k] for k in job.some(len(job.examples), 150)]
    found = [pair for some in job.workers.map("Fitting boxes", pairs, examples) for pair in some]
    offsets, targets = map(np.concatenate, zip(*found, strict=True))
    return BoxRule.fit(offsets.astype(float), targets, np.ones(len(targets)), job.recipe.ridge)
