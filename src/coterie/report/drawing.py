"""Boxes in their classes' colours, and coloured parts, drawn on photos."""

import io
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.images import Pixels
from coterie.parts import Detections, boxes
from coterie.parts.dataset import Label
from coterie.parts.model import Gallery
from coterie.report.colours import BLACK, WHITE, Colour, ink_on, part_colour
from coterie.report.labels import draw_labels

_SIGNATURE = b"Drawn by Coterie"
_TILE, _THUMBNAIL, _CLOSE_UP, _OVERVIEW = 56, 240, 480, 900
_CONTEXT, _LEAST_SHOWN = 1.5, 48
"""A close-up is this many times as wide as its subject, and spans at least this many pixels."""
_DASH = 9


def draw_detections(
    pixels: Pixels, found: Detections, colours: Mapping[Label, Colour], *, parts: bool = True
) -> Image.Image:
    """A copy of the photo, with boxes, labels and parts."""
    image = Image.fromarray(pixels).copy()
    _mark(image, found, colours, _text_size(image, found), parts=parts)
    return image


def draw_overview(
    pixels: Pixels, found: Detections, truth: Floats, colours: Mapping[Label, Colour]
) -> Image.Image:
    """The whole photo with some true boxes and no parts, at one size whatever the photo's."""
    whole = np.array([0.0, 0, pixels.shape[1], pixels.shape[0]])
    image, shown = _view(pixels, whole, _OVERVIEW, found, truth)
    _mark(image, shown, colours, _OVERVIEW // 50, parts=False)
    return image


def draw_close_up(
    pixels: Pixels,
    found: Detections,
    truth: Floats,
    subject: Floats,
    colours: Mapping[Label, Colour],
    *,
    parts: bool,
) -> Image.Image:
    """The `subject` boxes with some of their surroundings, at one size whatever the photo's."""
    photo = np.array(pixels.shape[1::-1])
    around = np.append(subject[:, :2].min(axis=0), subject[:, 2:].max(axis=0))
    size = np.minimum(max(_CONTEXT * boxes.sizes(around).max(), _LEAST_SHOWN), photo)
    start = np.clip(boxes.centres(around) - size / 2, 0, photo - size)
    window = np.append(start, np.minimum(start + size, photo))
    image, shown = _view(pixels, window, _CLOSE_UP, found, truth)
    _mark(image, shown, colours, _CLOSE_UP // 17, parts=parts)
    return image


def _view(
    pixels: Pixels, window: Floats, side: int, found: Detections, truth: Floats
) -> tuple[Image.Image, Detections]:
    """A window of the photo, scaled to `side` and with true boxes; and the detections in it."""
    zoom = side / boxes.sizes(window).max()
    width, height = np.maximum(1, np.round(boxes.sizes(window) * zoom)).astype(int).tolist()
    image = Image.fromarray(pixels).resize((width, height), box=tuple(window))

    def moved(where: Floats) -> Floats:
        return np.asarray((where - np.tile(window[:2], 2)) * zoom)

    for box in moved(truth):
        _mark_truth(ImageDraw.Draw(image), np.clip(box, -_DASH, side + _DASH))
    return image, replace(found, boxes=moved(found.boxes), parts=moved(found.parts))


def _text_size(image: Image.Image, found: Detections) -> int:
    """Text shrinks with the objects, as far as it stays legible when the whole photo is shown."""
    typical = np.median(np.sqrt(boxes.areas(found.boxes))) if len(found) else 0
    longest = max(image.size)
    return int(np.clip(typical / 7, max(11, longest // 110), max(15, longest // 36)))


def _mark(
    image: Image.Image,
    found: Detections,
    colours: Mapping[Label, Colour],
    text_size: int,
    *,
    parts: bool,
) -> None:
    """Labels come last, so that no line crosses one."""
    pen, width = ImageDraw.Draw(image), max(2, text_size // 7)
    found = found[np.argsort(-found.scores, kind="stable")]
    for box, own in zip(found.boxes, found.parts, strict=True) if parts else ():
        _mark_parts(pen, own, max(2, float(boxes.areas(box)) ** 0.5 / 36))
    for box, name in zip(found.boxes[::-1], found.classes[::-1].tolist(), strict=True):
        # A rim keeps the line visible on an object of its own colour.
        rim = box + np.array([-1, -1, 1, 1])
        pen.rectangle(rim.tolist(), outline=ink_on(colours[name]), width=1)
        pen.rectangle(box.tolist(), outline=colours[name], width=width)
    draw_labels(image, found, colours, text_size)


def _mark_truth(pen: ImageDraw.ImageDraw, box: Floats) -> None:
    """Black and white dashes, which are no class's colour."""
    corners = box[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        stops = np.linspace(start, end, 2 + 2 * int(abs(end - start).max() / (2 * _DASH)))
        for k in range(len(stops) - 1):
            pen.line(stops[k : k + 2].ravel().tolist(), BLACK if k % 2 else WHITE, 3)


def draw_patches(gallery: Gallery) -> Image.Image:
    """A column per part and a row per training object."""
    objects, parts, _ = gallery.parts.shape
    pitch = _TILE + 4
    sheet = Image.new("RGB", (parts * pitch, objects * pitch + 8), WHITE)
    for part in range(parts):
        sheet.paste(part_colour(part), (part * pitch, 0, part * pitch + _TILE, 6))
        for k, thumbnail in enumerate(gallery.thumbnails):
            tile = Image.fromarray(thumbnail).transform(
                (_TILE, _TILE),
                Image.Transform.EXTENT,
                gallery.parts[k, part].tolist(),
                Image.Resampling.BICUBIC,
            )
            sheet.paste(tile, (part * pitch, 8 + k * pitch))
    return sheet


def draw_trees(gallery: Gallery) -> list[Image.Image]:
    """Each training object with its parts, joined as in the tree."""
    pictures = []
    for thumbnail, parts in zip(gallery.thumbnails, gallery.parts, strict=True):
        # Drawn large and then shrunk, since Pillow's lines are jagged.
        image = Image.fromarray(thumbnail).resize((2 * _THUMBNAIL,) * 2)
        pen, middles = ImageDraw.Draw(image), boxes.centres(parts) * image.width / len(thumbnail)
        for colour, width in (BLACK, 7), (WHITE, 3):
            for edge in gallery.tree:
                pen.line(middles[edge].ravel().tolist(), colour, width)
        _mark_parts(pen, np.tile(middles, 2), 10)
        pictures.append(image.reduce(2))
    return pictures


def encoded(image: Image.Image, kind: str = "JPEG") -> bytes:
    """A JPEG or PNG file, with the comment that `is_drawn` looks for."""
    content, text = io.BytesIO(), PngInfo()
    text.add_text("Comment", _SIGNATURE)
    image.save(content, kind, quality=88, comment=_SIGNATURE, pnginfo=text)
    return content.getvalue()


def is_drawn(path: Path) -> bool:
    """Whether the file came from `encoded`, which puts its comment in the first few bytes."""
    return _SIGNATURE in files.read_start(path, 100)


def _mark_parts(pen: ImageDraw.ImageDraw, parts: Floats, radius: float) -> None:
    """A dot in the middle of each, since their boxes overlap too much to read."""
    for part, middle in enumerate(boxes.centres(parts)):
        if np.isfinite(middle).all():
            pen.circle(middle.tolist(), radius, part_colour(part), BLACK, 1 + int(radius / 8))
