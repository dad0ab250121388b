"""Detection with stars alone: slide every star over a pyramid, and keep the best boxes."""

from collections.abc import Sequence

from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.candidates import MAX_DETECTIONS, PeakList
from coterie.parts.descriptors.base import Descriptor
from coterie.parts.descriptors.dinov2 import side_for_stars
from coterie.parts.detections import Detections, merged
from coterie.parts.model import ClassModel
from coterie.parts.photo import Frame, Photo, Rotation
from coterie.parts.scales import SearchRange
from coterie.parts.star import Scanner

_TILE = 400
"""A level with more cells a side is searched in tiles, which bounds memory."""


class Ensemble:
    """The star models of all classes, and their descriptor. A class may have several."""

    def __init__(self, descriptor: Descriptor, models: Sequence[ClassModel]) -> None:
        self.descriptor, self.models = descriptor, models
        self.names = list(dict.fromkeys(model.name for model in models))
        self._scanners = [Scanner(model.star, descriptor) for model in models]
        extent = max(
            (abs(m.star.deformation.rests) + m.star.deformation.reach).max() for m in models
        )
        self._margin = int(extent) + descriptor.span // 2 + 5

    def photos(self, images: Sequence[Pixels], reach: SearchRange, threads: int) -> list[Photo]:
        photos, sought = [Photo(pixels) for pixels in images], [m.scales for m in self.models]
        sides = [side_for_stars(sought, p.width, p.height, reach.min_size) for p in photos]
        return embedded(photos, self.descriptor, sides, threads)

    def find(
        self, photo: Photo, reach: SearchRange, threshold: float = 0.0, threads: int = 1
    ) -> Detections:
        """The detections that score at least `threshold`. Stars search on one thread."""
        found = [candidates.detections() for candidates in self.candidates(photo, reach)]
        classes = []
        for name in self.names:
            own = [k for k, model in enumerate(self.models) if model.name == name]
            one, rule = merged([found[k] for k in own]), self.models[own[0]].suppression
            if len(own) > 1:
                limits = rule.overlap, rule.cover, MAX_DETECTIONS
                one = one[boxes.suppress(one.boxes, one.scores, *limits)]
            classes.append(one)
        return merged(classes).above(threshold)

    def candidates(self, photo: Photo, reach: SearchRange) -> list[PeakList]:
        """The best peaks of each star model. All share each level's descriptors."""
        found = [PeakList(model, self.descriptor.span, photo) for model in self.models]
        for angle in reach.angles:
            turn = Rotation(angle, boxes.centres(photo.window))
            window = turn.enclosing(photo.window)
            steps = [
                model.scales.steps(photo.width, photo.height, reach.min_size, boxes.sizes(window))
                for model in self.models
            ]
            for step in sorted(set().union(*steps)):
                level = Frame.over(window, step)._replace(turn=turn)
                for frame, own in level.tiles(_TILE, self._margin):
                    cells = frame.middles()[own].reshape(-1, 2) if angle else None
                    if cells is not None and not boxes.holding(photo.window[None], cells).any():
                        continue
                    features = self.descriptor.features(photo, frame)
                    for scanner, wanted, one in zip(self._scanners, steps, found, strict=True):
                        if step in wanted:
                            one.add(scanner.scan(features), frame, own, step)
        return found


def embedded(
    photos: list[Photo], descriptor: Descriptor, sides: Sequence[int], threads: int
) -> list[Photo]:
    """The photos, each with its tokens if the descriptor has any."""
    for photo, tokens in zip(photos, descriptor.embed(photos, sides, threads), strict=True):
        photo.tokens = tokens
    return photos
