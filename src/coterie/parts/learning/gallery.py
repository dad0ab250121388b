"""Thumbnails of training objects with the parts that the finished star finds on them."""

import numpy as np

from coterie._base.arrays import Floats
from coterie._base.images import Pixels
from coterie.parts import boxes
from coterie.parts.learning.latent import LatentSearch
from coterie.parts.learning.salient import spanning_tree
from coterie.parts.learning.training import Example
from coterie.parts.model import Gallery
from coterie.parts.photo import Frame

_THUMBNAILS = 10
_SIDE = 160


def make_gallery(latent: LatentSearch, offsets: Floats) -> Gallery:
    """`offsets` are the parts' in all training objects, from which the tree follows."""
    job = latent.job

    def crop(example: Example) -> tuple[Pixels, Floats]:
        photo = example.scene.photo()
        seen = latent.best(example, photo)
        parts = seen.view.frame.to_photo(seen.found.part_boxes(job.descriptor.span)[0])
        corners = np.vstack([parts, example.box]).reshape(-1, 2)
        extent = np.append(corners.min(axis=0), corners.max(axis=0))
        side = np.full(2, boxes.sizes(extent).max())
        frame = Frame.over(boxes.around(boxes.centres(extent), side), side / _SIDE)
        pixels, parts = photo.view(frame, 1), frame.to_cells(parts)
        x, y = frame.to_photo(np.arange(_SIDE).repeat(2).reshape(-1, 2) + 0.5).T
        pixels[(y < 0) | (y > photo.height)] = pixels[:, (x < 0) | (x > photo.width)] = 235
        if seen.found.side[0]:
            pixels, parts[:, ::2] = pixels[:, ::-1], _SIDE - parts[:, 2::-2]
        return pixels, parts

    spread = np.unique(np.linspace(0, len(job.examples) - 1, _THUMBNAILS).astype(int))
    shown = job.workers.map("Drawing parts", crop, [job.examples[k] for k in spread])
    thumbnails, parts = map(np.array, zip(*shown, strict=True))
    return Gallery(thumbnails, parts, spanning_tree(offsets.transpose(1, 0, 2)))
