"""Training the head's networks side by side, in short rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from coterie.parts.descriptors.dinov2 import KEPT
from coterie.parts.head.inputs import FROM_PIXELS
from coterie.parts.head.layers import Layers
from coterie.parts.head.model import HeadRange
from coterie.parts.learning.head.crops import Cropper
from coterie.parts.learning.head.descent import Learner
from coterie.parts.learning.head.scenes import Scene, head_range, reduced, warn_of_unsought
from coterie.parts.learning.head.symmetry import Symmetry, symmetry_of
from coterie.parts.learning.training import Training

MEMBERS = 2
_ROUND = 50
"""Steps between reports of progress."""
_READ_A_ROUND = 16
"""How many of the photos that do not fit in memory each round takes."""
_STEPS_AN_OBJECT, _FEWEST_STEPS, _USUAL_STEPS = 20, 100, 500
_STEPS_A_PHOTO, _MOST_STEPS = 3, 5000


def steps_for(objects: int, photos: int) -> int:
    """How long the head trains. A few objects are soon learned, and many photos repay more."""
    usual = np.clip(_STEPS_AN_OBJECT * objects, _FEWEST_STEPS, _USUAL_STEPS)
    return int(max(usual, min(_STEPS_A_PHOTO * min(photos, objects), _MOST_STEPS)))


@dataclass(frozen=True, eq=False)
class HeadTraining:
    """All that training the head works from."""

    job: Training
    """Any class's job, for its workers and its random numbers."""
    scenes: Sequence[Scene]
    classes: int
    symmetry: Symmetry
    range: HeadRange

    @classmethod
    def of(cls, job: Training, scenes: Sequence[Scene], classes: int) -> "HeadTraining":
        upright = head_range(scenes, any_angle=False)
        warn_of_unsought(scenes, upright.scales)
        scenes = reduced(scenes, upright.scales, job)
        sharing = replace(job.workers, shared=tuple(scene.photo for scene in scenes))
        job = replace(job, workers=sharing)
        symmetry = symmetry_of(scenes, job)
        return cls(job, scenes, classes, symmetry, upright._replace(any_angle=symmetry.any_turn))

    def untrained(self) -> list[Layers]:
        inputs = FROM_PIXELS + KEPT * bool(self.scenes[0].photo.tokens)
        return [Learner.new(inputs, self.classes, self.job.random).layers for _ in range(MEMBERS)]

    def trained(
        self, stage: str, members: Sequence[Layers], photos: Sequence[Sequence[int]], steps: int
    ) -> list[Layers]:
        """Each member after so many steps on its own photos."""
        learners, workers = list(map(Learner.of, members)), self.job.workers
        report, quiet = workers.progress or (lambda *_: None), replace(workers, progress=None)
        work = partial(_round, self.classes, self.range, self.symmetry, steps)
        for done in range(0, steps, _ROUND):
            report(stage, done, steps)
            generators = self.job.random.spawn(len(learners))
            learners = quiet.map(
                stage, work, list(zip(learners, map(self._drawn, photos), generators, strict=True))
            )
        report(stage, steps, steps)
        return [learner.layers for learner in learners]

    def _drawn(self, photos: Sequence[int]) -> list[Scene]:
        rest = [self.scenes[k] for k in photos if not self.scenes[k].kept]
        drawn = self.job.sample(len(rest), _READ_A_ROUND)
        some = [rest[k]._replace(weight=len(rest) / len(drawn)) for k in drawn]
        return [self.scenes[k] for k in photos if self.scenes[k].kept] + some


def _round(
    classes: int,
    sought: HeadRange,
    symmetry: Symmetry,
    steps: int,
    task: tuple[Learner, list[Scene], np.random.Generator],
) -> Learner:
    learner, scenes, random = task
    cropper = Cropper(scenes, classes, sought.scales, symmetry)
    for _ in range(min(_ROUND, steps - learner.steps)):
        learner = learner.stepped(cropper.batch(random), steps)
    return learner
