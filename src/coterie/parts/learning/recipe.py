"""The settings of learning. Lengths are in the paper's normalised pixels."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coterie._base.arguments import finite_number, one_of, whole_number
from coterie._base.arrays import Floats
from coterie._base.errors import Argument, InputError
from coterie.parts import boxes
from coterie.parts.model import Suppression

BOX_AREA = 30_000.0
MAX_PARTS = 64
MAX_COMPONENTS = 6
DESCRIPTORS = ("hog", "deep", "dinov2", "feature-context")
_PRETRAINED = ("deep", "dinov2")
"""Two names for one descriptor: the best that we have on a network, and that network."""
_BOX_HEIGHTS = (100, 1000)
"""Patches keep their size, so outside this range they outgrow the box or shrink to nothing."""


@dataclass(frozen=True)
class Recipe:
    """The values of the two presets were chosen by cross-validation on training images."""

    as_published: bool
    """The paper's stages: plain descriptors, the particle filter, an SVM for each part, no head."""
    descriptor: str
    cells: int
    """How many cells a box has, and so how many patches."""
    patch: float
    parts: int
    part_distance: float | None
    """The least mean distance between parts. None picks one that leaves room for all."""
    mirror: bool
    references: int
    """How many objects' patches serve as anchors."""
    anchor_stride: int
    shortlist: int
    """Candidate patches per object for each anchor."""
    stiffness: float
    """A part's spring constant is this divided by twice the variance of its offset."""
    smallest: float
    """The smallest object to seek, as a share of the smallest in training."""
    size_prior: float
    suppression: Suppression
    components: int | None
    """How many star models each class gets. None decides by clustering."""
    least_area: float
    """Smaller boxes, in pixels, show too little to learn from."""
    least_share: float
    """Stars leave to the head any objects under this share of their photo's side."""
    searching: bool = True
    """Whether the stars train to search photos, and not only to place parts in a box."""
    per_octave: int = 4
    box_height: float | None = None
    """Boxes are scaled to this height, or else to `BOX_AREA`."""
    network: str | None = None

    def magnification(self, box: Floats) -> Floats:
        """Normalised pixels per pixel of the photo, for one box or several."""
        if self.box_height:
            return self.box_height / boxes.sizes(box)[..., 1]
        return np.sqrt(BOX_AREA / boxes.areas(box))

    def unit(self, all_boxes: Floats) -> float:
        """Normalised pixels per cell."""
        area = float(np.mean(boxes.areas(all_boxes) * self.magnification(all_boxes) ** 2))
        # Narrow boxes of a set height would otherwise give patches of very many cells.
        return math.sqrt(max(area, BOX_AREA / 2) / self.cells)


PRESETS = {
    "default": Recipe(
        as_published=False,
        descriptor="hog",
        cells=300,
        patch=70.0,
        parts=16,
        part_distance=None,
        mirror=True,
        references=4,
        anchor_stride=2,
        shortlist=6,
        stiffness=0.03,
        smallest=0.7,
        size_prior=0.07,
        suppression=Suppression(overlap=0.35, cover=0.65, voting=0.15),
        components=None,
        least_area=6**2,
        least_share=0.075,
    ),
    "paper": Recipe(
        as_published=True,
        descriptor="feature-context",
        cells=1000,
        patch=61.0,
        parts=6,
        part_distance=60.0,
        mirror=False,
        references=1,
        anchor_stride=1,
        shortlist=10,
        stiffness=0.06,
        smallest=0.85,
        size_prior=0.0,
        suppression=Suppression(overlap=1.0, cover=0.5, voting=0.0),
        components=1,
        least_area=14**2,
        least_share=0.0,
    ),
}


def _for_tokens(preset: Recipe) -> Recipe:
    """Fewer cells and scales, since a token covers its surroundings and hardly varies with size."""
    parts = min(preset.parts, 12)
    return replace(preset, descriptor="dinov2", cells=80, patch=58.0, parts=parts, per_octave=3)


class Options(NamedTuple):
    """What a user may set. None leaves a setting to the preset."""

    preset: str
    descriptor: str | None
    parts: int | None
    part_distance: float | None
    box_height: float | None
    mirror: bool
    seed: int
    components: int | None
    network: str | None

    def checked(self) -> "Options":
        preset, descriptor, parts, distance, height, mirror, seed, components, network = self
        preset = one_of(preset, PRESETS, "preset")
        if descriptor is not None:
            descriptor = one_of(descriptor, DESCRIPTORS, "descriptor")
        if network is not None:
            network = str(network)
            if descriptor not in (None, *_PRETRAINED):
                raise InputError(Argument("network"), f': only "deep" has one, not {descriptor!r}')
            descriptor = descriptor or "deep"
        if components is not None:
            components = _count(components, "components", MAX_COMPONENTS)
        if parts is not None:
            parts = _count(parts, "parts", MAX_PARTS)
        if distance is not None:
            distance = finite_number(distance, "part_distance", positive=True)
        low, high = _BOX_HEIGHTS
        height = None if height is None else finite_number(height, "box_height")
        if height is not None and not low <= height <= high:
            raise InputError(
                Argument("box_height"), f": expected {low} to {high}, found {height:g}"
            )
        if mirror not in (True, False):
            raise InputError(Argument("mirror"), f": expected True or False, found {mirror!r}")
        seed = whole_number(seed, "seed")
        return Options(
            preset, descriptor, parts, distance, height, bool(mirror), seed, components, network
        )

    def recipe(self) -> Recipe:
        preset = PRESETS[self.preset]
        if self.descriptor in _PRETRAINED:
            preset = _for_tokens(preset)
        elif self.descriptor:
            preset = replace(preset, descriptor=self.descriptor)
        return replace(
            preset,
            parts=self.parts or preset.parts,
            part_distance=self.part_distance or preset.part_distance,
            box_height=self.box_height,
            mirror=self.mirror and preset.mirror,
            components=self.components or preset.components,
            network=self.network,
        )


def _count(value: object, place: str, most: int) -> int:
    if (count := whole_number(value, place, least=1)) > most:
        raise InputError(Argument(place), f": expected at most {most}, found {count}")
    return count
