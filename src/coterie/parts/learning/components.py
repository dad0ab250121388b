"""Dividing a class whose objects come in a few distinct shapes or views."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from coterie._base.arrays import Floats, Indices
from coterie.parts import boxes
from coterie.parts.arrays import Flags, Singles
from coterie.parts.learning.facing import both_ways
from coterie.parts.learning.job import MIN_EXAMPLES, Example, Job
from coterie.parts.learning.whitening import Whitener

_CLUSTERED = 100
"""Objects. Each of the rest joins the group that it is most like."""
_MOST_UNASKED = 3
_LEAST_UNASKED = 5
"""Objects in a group."""
_SHAPE_WIDTH = 0.6
"""Of the log of width over height. Boxes this unlike count 0.6 as much alike."""
_APART = 0.45
"""Groups are distinct if their likeness is under this share of that within each."""


def components(job: Job, whitener: Whitener) -> list[Job]:
    """A job for each group, largest first, in which the other groups' objects are ignored."""
    jobs, asked = _divided(job, whitener), job.recipe.components
    if asked and len(jobs) < asked:
        job.warn(
            f'Only {len(jobs)} of {asked} components of "{job.name}" can be made, as each needs '
            f"{MIN_EXAMPLES} objects that are alike."
        )
    return jobs


def _divided(job: Job, whitener: Whitener) -> list[Job]:
    asked, count = job.recipe.components, len(job.examples)
    if asked == 1 or count < 2 * (MIN_EXAMPLES if asked else _LEAST_UNASKED):
        return [job]
    sample = job.some(count, _CLUSTERED)
    likeness = _likeness(job, [job.examples[k] for k in sample], whitener)
    groups = _groups(likeness[sample], asked)
    if not groups.any():
        return [job]
    members = np.eye(groups.max() + 1)[groups]
    group_of = (likeness @ members / members.sum(axis=0)).argmax(axis=1)
    group_of[sample] = groups
    return [_only(job, group_of == k) for k in np.argsort(-np.bincount(group_of), kind="stable")]


def _likeness(job: Job, sample: Sequence[Example], whitener: Whitener) -> Floats:
    """Of every object to each of `sample`, in look, either way round, and in shape."""

    def look(example: Example) -> Singles:
        return both_ways(job, example, whitener, coarseness=(3.0,))[: 1 + job.recipe.mirror]

    def alike(example: Example) -> Singles:
        return np.asarray((look(example) @ known.T).max(axis=0))

    looks = np.array(job.workers.map("Comparing objects", look, sample))
    known = np.ascontiguousarray(looks[:, 0])
    if len(sample) == len(job.examples):
        cosines = np.max([side @ known.T for side in looks.swapaxes(0, 1)], axis=0)
    else:
        cosines = np.array(job.workers.map("Comparing objects", alike, job.examples))
    apart = _shapes(job.examples)[:, None] - _shapes(sample)
    return np.asarray(cosines.clip(0, 1) * np.exp(-np.square(apart / _SHAPE_WIDTH) / 2))


def _shapes(examples: Sequence[Example]) -> Floats:
    width, height = boxes.sizes(np.array([example.box for example in examples])).T
    return np.asarray(np.log(width / height))


def _groups(likeness: Floats, asked: int | None) -> Indices:
    likeness = (likeness + likeness.T) / 2
    np.fill_diagonal(likeness, 0)
    tree = linkage(squareform(np.sqrt(1 - likeness), checks=False), "ward")
    for count in range(min(asked or _MOST_UNASKED, len(likeness)), 1, -1):
        groups: Indices = cut_tree(tree, count)[:, 0]
        if np.bincount(groups).min() >= (MIN_EXAMPLES if asked else _LEAST_UNASKED) and (
            asked or _closeness(likeness, groups) < _APART
        ):
            return groups
    return np.zeros(len(likeness), np.int64)


def _closeness(likeness: Floats, groups: Indices) -> float:
    """The highest mean likeness between two groups, against that within the looser of them."""
    members = np.eye(groups.max() + 1)[groups]
    sizes = members.sum(axis=0)
    means = members.T @ likeness @ members / (np.outer(sizes, sizes) - np.diag(sizes))
    within = np.diag(means) + 1e-12
    return float(((means - np.diag(np.diag(means))) / np.minimum.outer(within, within)).max())


def _only(job: Job, chosen: Flags) -> Job:
    ends = np.cumsum([len(scene.boxes) for scene in job.scenes])
    scenes = [
        scene._replace(boxes=scene.boxes[own], ignore=np.vstack([scene.ignore, scene.boxes[~own]]))
        for scene, own in zip(job.scenes, np.split(chosen, ends[:-1]), strict=True)
    ]
    return replace(job, scenes=scenes, random=job.random.spawn(1)[0])
