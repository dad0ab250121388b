"""The stages of learning one class, in order."""

import numpy as np

from coterie.parts.box_rule import BoxRule
from coterie.parts.learning.cliques import find_parts
from coterie.parts.learning.facing import facing_sides
from coterie.parts.learning.job import Job
from coterie.parts.learning.joint import JointTrainer
from coterie.parts.learning.patches import dense_patches
from coterie.parts.learning.salient import salient_parts
from coterie.parts.learning.whitening import Whitener
from coterie.parts.model import Calibration, ClassModel


def learn_class(job: Job) -> ClassModel:
    recipe = job.recipe
    whitener = Whitener.fit(job)
    examples = [job.examples[k] for k in job.some(len(job.examples), recipe.matched)]
    sides = np.zeros(len(examples), np.int64)
    if recipe.mirror:
        sides = facing_sides(job, examples, whitener)
    patches = dense_patches(job, examples, sides, whitener)
    members = salient_parts(job, patches, find_parts(job, patches)).T
    offsets = patches.places[members]
    targets = np.column_stack([np.zeros((len(offsets), 2)), np.log(patches.sizes)])
    box_rule = BoxRule.fit(offsets, targets, np.ones(len(offsets)), recipe.ridge)
    star, box_rule = JointTrainer(job, whitener).train(patches.vectors[members], offsets, box_rule)
    job.__dict__["sides"] = sides
    return ClassModel(job.name, star, box_rule, job.scales, recipe.suppression, Calibration(), None)
