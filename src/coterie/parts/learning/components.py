"""Dividing a class whose objects come in a few distinct shapes or views."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from coterie._base.arrays import Floats, Indices, Mask, Singles
from coterie.parts import boxes
from coterie.parts.learning.flips import describe_with_mirror
from coterie.parts.learning.training import MIN_EXAMPLES, Example, Training
from coterie.parts.learning.whitening import Whitener

_CLUSTERED = 100
"""The most objects that are clustered. Each other one joins the most similar group."""
_MOST_BY_DEFAULT = 3
_LEAST_BY_DEFAULT = 5
"""The fewest objects in a group, unless the number of components is given."""
_SHAPE_WIDTH = 0.6
"""The standard deviation of a Gaussian on log aspect ratio, which scales similarity."""
_APART = 0.45
"""Groups are distinct if their similarity is under this share of that within each."""


def components(job: Training, whitener: Whitener) -> list[Training]:
    """A job for each group, largest first, in which the other groups' objects are ignored."""
    jobs, asked = _divided(job, whitener), job.recipe.components
    if asked and len(jobs) < asked:
        job.warn(
            f'Only {len(jobs)} of {asked} components of "{job.name}" can be made, as each needs '
            f"{MIN_EXAMPLES} objects that are alike."
        )
    return jobs


def _divided(job: Training, whitener: Whitener) -> list[Training]:
    asked, count = job.recipe.components, len(job.examples)
    if asked == 1 or count < 2 * (least := MIN_EXAMPLES if asked else _LEAST_BY_DEFAULT):
        return [job]
    sample = job.sample(count, _CLUSTERED)
    similarity = _similarity(job, [job.examples[k] for k in sample], whitener)
    groups = _groups(similarity[sample], asked, least)
    if not groups.any():
        return [job]
    members = np.eye(groups.max() + 1)[groups]
    group_of = (similarity @ members / members.sum(axis=0)).argmax(axis=1)
    group_of[sample] = groups
    return [_only(job, group_of == k) for k in np.argsort(-np.bincount(group_of), kind="stable")]


def _similarity(job: Training, sample: Sequence[Example], whitener: Whitener) -> Floats:
    """How like each of `sample` every object is: in appearance, mirrored or not, and shape."""

    def look(example: Example) -> Singles:
        both = describe_with_mirror(job, example, whitener, coarseness=(3.0,))
        return both[: 1 + job.recipe.mirror]

    def alike(example: Example) -> Singles:
        return np.asarray((look(example) @ known.T).max(axis=0))

    vectors = np.array(job.workers.map("Comparing objects", look, sample))
    known = np.ascontiguousarray(vectors[:, 0])
    if len(sample) == len(job.examples):
        cosines = np.max([side @ known.T for side in vectors.swapaxes(0, 1)], axis=0)
    else:
        cosines = np.array(job.workers.map("Comparing objects", alike, job.examples))
    apart = _shapes(job.examples)[:, None] - _shapes(sample)
    return np.asarray(cosines.clip(0, 1) * np.exp(-np.square(apart / _SHAPE_WIDTH) / 2))


def _shapes(examples: Sequence[Example]) -> Floats:
    width, height = boxes.sizes(np.array([example.box for example in examples])).T
    return np.asarray(np.log(width / height))


def _groups(similarity: Floats, asked: int | None, least: int) -> Indices:
    similarity = (similarity + similarity.T) / 2
    np.fill_diagonal(similarity, 0)
    tree = linkage(squareform(np.sqrt(1 - similarity), checks=False), "ward")
    for count in range(min(asked or _MOST_BY_DEFAULT, len(similarity)), 1, -1):
        groups: Indices = cut_tree(tree, count)[:, 0]
        if min(np.bincount(groups)) >= least and (asked or _closeness(similarity, groups) < _APART):
            return groups
    return np.zeros(len(similarity), np.int64)


def _closeness(similarity: Floats, groups: Indices) -> float:
    """The highest mean similarity between two groups, against that within the looser of them."""
    members = np.eye(groups.max() + 1)[groups]
    sizes = members.sum(axis=0)
    means = members.T @ similarity @ members / (np.outer(sizes, sizes) - np.diag(sizes))
    within = np.diag(means) + 1e-12
    return float(((means - np.diag(np.diag(means))) / np.minimum.outer(within, within)).max())


def _only(job: Training, chosen: Mask) -> Training:
    ends = np.cumsum([len(scene.boxes) for scene in job.scenes])
    scenes = [
        scene._replace(boxes=scene.boxes[own], ignore=np.vstack([scene.ignore, scene.boxes[~own]]))
        for scene, own in zip(job.scenes, np.split(chosen, ends[:-1]), strict=True)
    ]
    return replace(job, scenes=scenes, random=job.random.spawn(1)[0])
