"""Detection with a head and stars together: vote, compete, and place the winners' parts."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from coterie._base.arrays import Floats
from coterie._base.images import Pixels
from coterie.parts.competition import Candidates, Competition, StarSearch, Winners, gather
from coterie.parts.dataset import Label
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.detections import Detections
from coterie.parts.ensemble import Ensemble, embedded
from coterie.parts.head.model import Head
from coterie.parts.model import ClassModel
from coterie.parts.photo import Photo
from coterie.parts.placing import PartPlacer, Placed
from coterie.parts.scales import SearchRange

_WORTH_PLACING = 0.2
"""A detection that scores less gets its parts at their rest positions."""
_HEAD_ANGLE_ERROR, _FINE_TURNS = math.radians(30), np.radians(np.arange(-20, 21, 5))


class FusedEnsemble:
    """A head for all classes, the star models of each, and how they compete."""

    def __init__(
        self,
        descriptor: Descriptor,
        models: Sequence[ClassModel],
        head: Head,
        competition: Competition,
    ) -> None:
        self.descriptor, self.models = descriptor, models
        self.head, self.competition = head, competition
        self.names = list(dict.fromkeys(model.name for model in models))
        self._placers = [
            PartPlacer([model for model in models if model.name == name], descriptor)
            for name in self.names
        ]
        searching = [m for m in models if competition.star_weights[self.names.index(m.name)]]
        self._stars = Ensemble(descriptor, searching) if searching else None

    def photos(self, images: Sequence[Pixels], reach: SearchRange, threads: int) -> list[Photo]:
        photos = [Photo(pixels) for pixels in images]
        sides = [self.head.range.token_side(p.width, p.height, reach.min_size) for p in photos]
        return embedded(photos, self.descriptor, sides, threads)

    def find(
        self, photo: Photo, reach: SearchRange, threshold: float = 0.0, threads: int = 1
    ) -> Detections:
        views = []
        for angle in [0.0] if self.head.range.any_angle else reach.angles:
            view = reach._replace(only=angle)
            stars = star_searches(self._stars, self.names, photo, view) if self._stars else {}
            views.append(gather(self.head.votes(photo, view, threads), stars, angle))
        winners = self.competition.winners(Candidates.join(views))
        found = without_parts(winners, self.names)
        count = np.count_nonzero(found.scores >= threshold)
        parts = np.full((count, max(len(m.star.filters) for m in self.models), 4), np.nan)
        angles = winners.angles[:count].copy()
        for k, (label, box) in enumerate(zip(winners.labels[:count], found.boxes, strict=False)):
            if found.scores[k] < _WORTH_PLACING:
                placed = self._placers[label].at_rest(box, angles[k])
            else:
                placed = self._placed(self._placers[label], photo, box, angles[k], reach)
            parts[k, : len(placed.parts)], angles[k] = placed.parts, placed.angle
        found = found[:count]
        return Detections(found.boxes, found.scores, found.classes, parts, 0.0 - np.degrees(angles))

    def _placed(
        self, placer: PartPlacer, photo: Photo, box: Floats, view: float, reach: SearchRange
    ) -> Placed:
        """The view tells an object's angle roughly or not at all, so the parts settle it."""
        if not reach.max_angle:
            return placer.best(photo, box, [0.0])
        error = math.pi if self.head.range.any_angle else _HEAD_ANGLE_ERROR
        near = [one for one in reach.angles if abs(math.remainder(one - view, math.tau)) <= error]
        most, coarse = math.radians(reach.max_angle), placer.best(photo, box, near)
        fine = [placer.best(photo, box, [coarse.angle + turn]) for turn in _FINE_TURNS]
        scores = np.array([one.score for one in fine])
        weights = (scores - scores.mean()).clip(1e-9)
        angle = math.remainder(coarse.angle + np.average(_FINE_TURNS, weights=weights), math.tau)
        return fine[scores.argmax()]._replace(angle=min(max(angle, -most), most))


def star_searches(
    stars: Ensemble, names: Sequence[Label], photo: Photo, reach: SearchRange
) -> dict[int, StarSearch]:
    """What the stars find, by the position of their class among `names`."""
    found, searches = stars.find(photo, reach), {}
    for name in stars.names:
        smallest = min(
            m.scales.finest(photo.width, photo.height, reach.min_size)
            * math.sqrt(m.scales.size.prod())
            for m in stars.models
            if m.name == name
        )
        searches[names.index(name)] = StarSearch(found[found.classes == name], smallest)
    return searches


def without_parts(winners: Winners, names: Sequence[Label]) -> Detections:
    """Each class's threshold becomes a score of 0.5."""
    scores, count = expit(winners.margins), len(winners.labels)
    classes = np.array(names)[winners.labels]
    return Detections(winners.boxes, scores, classes, np.zeros((count, 0, 4)), np.zeros(count))
