"""The settings of learning. Lengths are in the paper's normalised pixels."""

import math
from dataclasses import dataclass

import numpy as np

from coterie.parts import boxes
from coterie.parts.model import Suppression
from coterie.problem.arrays import Floats

BOX_AREA = 30_000.0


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
    layouts: int = 3
    stiffness: float = 0.03
    ridge: float = 1.0
    per_octave: int = 4
    suppression: Suppression = Suppression(0.4, 0.75, 0.1)
    # lab
    hog_cell: int = 6
    hog_bins: int = 18
    faint: float = 1.0
    K: int = 400
    power: float = 0.5
    reg: float = 1.0
    C: float = 1.0
    prior: float = 0.0
    views: int = 400
    turn: float = 0.08
    stretch: float = 0.06
    rounds: int = 3
    neg_iou: float = 0.35
    latent: float = 0.25
    pull: float = 1.0
    reach: float = 3.0
    floor: float = 1.0
    free: float = 0.0
    room: float = 0.7
    smallest: float = 0.7
    balance: float = 1.0
    gamma: float = 0.01
    inside: float = 50.0
    centre: bool = False
    lda: bool = False
    mine_cells: int = 6000
    per_image: int = 12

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
        layouts=1,
        stiffness=0.2,
        suppression=Suppression(1.0, 0.5, 0.0),
    ),
}
