"""The stages of learning, in order."""

from dataclasses import replace

import numpy as np

from coterie._base.arrays import Floats, Singles
from coterie.parts.box_rule import BoxRule
from coterie.parts.learning.calibration import NothingLearnedError, calibrate
from coterie.parts.learning.cliques import find_parts
from coterie.parts.learning.components import components
from coterie.parts.learning.flips import align_flips
from coterie.parts.learning.gallery import make_gallery
from coterie.parts.learning.joint import train_jointly
from coterie.parts.learning.latent import LatentSearch
from coterie.parts.learning.outline import fit_outline
from coterie.parts.learning.patches import dense_patches
from coterie.parts.learning.salient import salient_parts
from coterie.parts.learning.separate import train_separately
from coterie.parts.learning.training import Example, Training
from coterie.parts.learning.whitening import Whitener
from coterie.parts.model import Calibration, ClassModel

MATCHED = 48
"""The most objects that are matched. The parts found in these are then sought in the rest."""


def learn_parts(job: Training) -> list[ClassModel]:
    """Stars that are good enough to place parts within a box, but not to search a photo."""
    return learn_stars(replace(job, recipe=replace(job.recipe, searching=False, references=2)))


def learn_stars(job: Training) -> list[ClassModel]:
    """A model for each of the class's components, with its scores as the SVM gives them."""
    return [model for _, model in _components(job)]


def learn_class(job: Training) -> list[ClassModel]:
    """A calibrated model for each of the class's components, but for any that finds nothing."""
    learned = _components(job)
    calibrated, failed = [], []
    for one, model in learned:
        try:
            calibrated.append(replace(model, calibration=calibrate(one, model)))
        except NothingLearnedError:
            failed.append(len(one.examples))
            if len(failed) == len(learned):
                raise
    if failed:
        job.warn(
            f'Leaving out {sum(failed)} of {len(job.examples)} boxes of "{job.name}": they are '
            "unlike the rest, and nothing could be learned from them."
        )
    return calibrated


def _components(job: Training) -> list[tuple[Training, ClassModel]]:
    job = replace(job, workers=job.workers.prefixed(f"{job.name}: "))
    as_published = job.recipe.as_published
    whitener = None if as_published and job.recipe.components == 1 else Whitener.fit(job)
    jobs = components(job, whitener) if whitener else [job]
    return [(one, _learn_component(one, None if as_published else whitener)) for one in jobs]


def _learn_component(job: Training, whitener: Whitener | None) -> ClassModel:
    most = MATCHED if job.recipe.searching else MATCHED // 2
    matched = [job.examples[k] for k in job.sample(len(job.examples), most)]
    if whitener is None:
        _, offsets, box_rule = _match(job, matched, None)
        star, offsets = train_separately(job, matched, offsets)
        latent = LatentSearch(job, star, box_rule).refitted()
    else:
        latent, offsets = train_jointly(job, whitener, *_match(job, matched, whitener))
    model = ClassModel(
        job.name,
        latent.star,
        latent.box_rule,
        job.scales,
        job.recipe.suppression,
        Calibration(),
        make_gallery(latent, offsets),
    )
    if job.recipe.searching and job.scenes[0].photo.tokens:
        return replace(model, outline=fit_outline(job, model))
    return model


def _match(
    job: Training, examples: list[Example], whitener: Whitener | None
) -> tuple[Singles, Floats, BoxRule]:
    """Section 3 of the paper: the salient parts' patches and offsets, by object and part."""
    sides = np.zeros(len(examples), np.int64)
    if whitener and job.recipe.mirror:
        sides = align_flips(job, examples, whitener)
    patches = dense_patches(job, examples, sides, whitener)
    members = salient_parts(job, patches, find_parts(job, patches)).T
    offsets, sizes = patches.places[members], patches.sizes
    box_rule = BoxRule.fit(offsets, np.column_stack([np.zeros_like(sizes), np.log(sizes)]))
    return patches.vectors[members], offsets, box_rule
