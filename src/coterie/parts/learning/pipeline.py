"""The stages of learning one class, in order."""

from dataclasses import replace

import numpy as np

from coterie.parts.box_rule import BoxRule
from coterie.parts.dataset import Dataset
from coterie.parts.finding import Finder
from coterie.parts.learning.cliques import find_parts
from coterie.parts.learning.facing import facing_sides
from coterie.parts.learning.gallery import make_gallery
from coterie.parts.learning.job import Job
from coterie.parts.learning.joint import JointTrainer
from coterie.parts.learning.patches import dense_patches
from coterie.parts.learning.preparation import prepare
from coterie.parts.learning.recipe import Options
from coterie.parts.learning.salient import salient_parts
from coterie.parts.learning.separate import train_separately
from coterie.parts.learning.sightings import Spotter, fit_box_rule
from coterie.parts.learning.threshold import calibrate
from coterie.parts.learning.whitening import Whitener, background
from coterie.parts.model import Calibration, ClassModel
from coterie.parts.star import Scanner
from coterie.parts.workers import Workers


def learn(dataset: Dataset, options: Options, workers: Workers) -> Finder:
    jobs = prepare(dataset, options.recipe(), workers, options.seed)
    return Finder(jobs[0].descriptor, [learn_class(job) for job in jobs])


def learn_class(job: Job) -> ClassModel:
    recipe = job.recipe
    whitener = Whitener.fit(job) if recipe.joint else None
    examples = [job.examples[k] for k in job.some(len(job.examples), recipe.matched)]
    sides = np.zeros(len(examples), np.int64)
    if recipe.mirror and whitener:
        sides = facing_sides(job, examples, whitener)
    if recipe.centre:
        mean = background(job, 2000).mean(axis=0)
    patches = dense_patches(
        job, examples, sides, (lambda v: v - mean) if recipe.centre else whitener
    )
    members = salient_parts(job, patches, find_parts(job, patches)).T
    looks, offsets, sizes = patches.vectors[members], patches.places[members], patches.sizes
    del patches
    targets = np.column_stack([np.zeros_like(sizes), np.log(sizes)])
    box_rule = BoxRule.fit(offsets, targets, np.ones(len(offsets)), recipe.ridge)
    if whitener:
        star, box_rule, offsets = JointTrainer(job, whitener).train(looks, offsets, box_rule)
    else:
        star, offsets = train_separately(job, examples, offsets)
        box_rule = fit_box_rule(Spotter(job, Scanner(star, job.descriptor), box_rule))
    job.__dict__["lab"] = offsets, box_rule
    gallery = make_gallery(Spotter(job, Scanner(star, job.descriptor), box_rule), offsets)
    model = ClassModel(
        job.name, star, box_rule, job.scales, recipe.suppression, Calibration(), gallery
    )
    return replace(model, calibration=calibrate(job, model))
