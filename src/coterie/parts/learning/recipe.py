"""The settings of learning. Lengths are in the paper's normalised pixels."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coterie.errors import InputError
from coterie.parts import boxes
from coterie.parts.model import Suppression
from coterie.problem.arguments import finite_number, whole_number
from coterie.problem.arrays import Floats

BOX_AREA = 30_000.0
MAX_PARTS = 64
DESCRIPTORS = ("hog", "feature-context")
_BOX_HEIGHTS = (100, 1000)
"""Patches keep their size, so outside this range they outgrow the box or shrink to nothing."""


@dataclass(frozen=True)
class Recipe:
    descriptor: str = "hog"
    box_height: float | None = None
    """Boxes are scaled to this height, or else to `BOX_AREA`."""
    cells: int = 300
    """In a box, and so the number of its patches."""
    patch: float = 70.0
    parts: int = 16
    part_distance: float | None = None
    """By default as far as leaves room for all parts."""
    mirror: bool = True
    whiten: bool = True
    references: int = 4
    """Objects whose patches serve as anchors."""
    anchor_stride: int = 2
    matched: int = 48
    """Objects that take part in matching. The rest are given the parts that these agree on."""
    shortlist: int = 6
    """Candidates per object for each anchor."""
    particle_filter: bool = False
    joint: bool = True
    layouts: int = 1
    stiffness: float = 0.03
    ridge: float = 1.0
    per_octave: int = 4
    suppression: Suppression = Suppression(0.35, 0.65, 0.15)
    size_prior: float = 0.07
    side_prior: float = 0.04
    # lab
    hog_cell: int = 6
    odd: int = 2
    contrasts: int = 4
    hog_bins: int = 16
    faint: float = 4.0
    K: int = 300
    power: float = 0.3
    reg: float = 1.0
    C: float = 1.0
    prior: float = 0.0
    views: int = 250
    turn: float = 0.08
    stretch: float = 0.06
    rounds: int = 2
    neg_iou: float = 0.35
    latent: float = 0.25
    pull: float = 1.0
    reach: float = 2.5
    floor: float = 1.0
    free: float = 0.0
    room: float = 0.8
    smallest: float = 0.7
    balance: float = 1.0
    gamma: float = 0.01
    inside: float = 50.0
    centre: bool = False
    lda: bool = False
    mine_cells: int = 6000
    per_image: int = 12
    mine_scenes: int = 50

    def magnification(self, box: Floats) -> Floats:
        """Normalised pixels per pixel of the photo, for one box or several."""
        if self.box_height:
            return self.box_height / boxes.sizes(box)[..., 1]
        return np.sqrt(BOX_AREA / boxes.areas(box))

    def unit(self, all_boxes: Floats) -> float:
        """Normalised pixels per cell."""
        area = np.mean(boxes.areas(all_boxes) * self.magnification(all_boxes) ** 2)
        return math.sqrt(area / self.cells)


PRESETS = {
    "default": Recipe(),
    "paper": Recipe(
        descriptor="feature-context",
        cells=1000,
        patch=61.0,
        parts=6,
        part_distance=60.0,
        mirror=False,
        whiten=False,
        references=1,
        anchor_stride=1,
        shortlist=10,
        particle_filter=True,
        joint=False,
        size_prior=0.0,
        smallest=0.85,
        layouts=1,
        stiffness=0.2,
        suppression=Suppression(1.0, 0.5, 0.0),
    ),
}


class Options(NamedTuple):
    """What a user may set. None leaves a setting to the preset."""

    preset: str
    descriptor: str | None
    parts: int | None
    part_distance: float | None
    box_height: float | None
    mirror: bool
    seed: int

    def checked(self) -> "Options":
        preset, descriptor, parts, distance, height, mirror, seed = self
        _check_choice(preset, tuple(PRESETS), "preset")
        if descriptor is not None:
            _check_choice(descriptor, DESCRIPTORS, "descriptor")
        if parts is not None and (parts := whole_number(parts, "parts", least=1)) > MAX_PARTS:
            raise InputError(f"parts: expected at most {MAX_PARTS}, found {parts}")
        if distance is not None:
            distance = finite_number(distance, "part_distance", positive=True)
        low, high = _BOX_HEIGHTS
        if (
            height is not None
            and not low <= (height := finite_number(height, "box_height")) <= high
        ):
            raise InputError(f"box_height: expected {low} to {high}, found {height:g}")
        if mirror not in (True, False):
            raise InputError(f"mirror: expected True or False, found {mirror!r}")
        seed = whole_number(seed, "seed")
        return Options(preset, descriptor, parts, distance, height, bool(mirror), seed)

    def recipe(self) -> Recipe:
        preset = PRESETS[self.preset]
        return replace(
            preset,
            descriptor=self.descriptor or preset.descriptor,
            parts=self.parts or preset.parts,
            part_distance=self.part_distance or preset.part_distance,
            box_height=self.box_height,
            mirror=self.mirror and preset.mirror,
        )


def _check_choice(value: object, choices: tuple[str, ...], place: str) -> None:
    if not isinstance(value, str) or value not in choices:
        expected = " or ".join(f'"{choice}"' for choice in choices)
        raise InputError(f"{place}: expected {expected}, found {value!r}")
