"""Boxes and coloured parts, drawn on photos. A part has the same colour in every picture."""

import colorsys
import io
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from coterie._base import files
from coterie._base.arrays import Floats
from coterie._base.images import Pixels
from coterie.parts import Detections, boxes
from coterie.parts.model import Gallery

Colour = tuple[int, int, int]
FOUND: Colour = (20, 90, 255)
TRUTH: Colour = (0, 210, 70)
_SIGNATURE = b"Drawn by Coterie"
_WHITE: Colour = (255, 255, 255)
_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
"""Pillow's own has no accents."""
_TILE, _THUMBNAIL, _CLOSE_UP = 56, 240, 480
_CONTEXT, _LEAST_SHOWN = 1.5, 48
"""A close-up is this many times as wide as its subject, and spans at least this many pixels."""


def part_colour(part: int) -> Colour:
    """Hues a golden angle apart, so that any number of parts differ."""
    shade = colorsys.hsv_to_rgb(part * 0.381966 % 1, 0.9 - 0.35 * (part // 8 % 2), 1.0)
    red, green, blue = (round(255 * value) for value in shade)
    return red, green, blue


def draw_detections(pixels: Pixels, found: Detections) -> Image.Image:
    """A copy of the photo, with boxes, labels and parts."""
    image = Image.fromarray(pixels).copy()
    _mark(image, found, max(15, max(image.size) // 36), parts=True)
    return image


def draw_close_up(
    pixels: Pixels, found: Detections, truth: Floats, subject: Floats, *, parts: bool
) -> Image.Image:
    """The `subject` boxes with some of their surroundings, at one size whatever the photo's."""
    photo = Image.fromarray(pixels)
    around = np.append(subject[:, :2].min(axis=0), subject[:, 2:].max(axis=0))
    size = np.minimum(max(_CONTEXT * boxes.sizes(around).max(), _LEAST_SHOWN), photo.size)
    start = np.clip(boxes.centres(around) - size / 2, 0, photo.size - size)
    zoom = _CLOSE_UP / size.max()
    width, height = np.maximum(1, np.round(size * zoom)).astype(int).tolist()
    image = photo.resize((width, height), box=(*start, *np.minimum(start + size, photo.size)))

    def moved(where: Floats) -> Floats:
        return np.asarray((where - np.tile(start, 2)) * zoom)

    for box in moved(truth):
        ImageDraw.Draw(image).rectangle(box.tolist(), outline=TRUTH, width=_CLOSE_UP // 120)
    shown = replace(found, boxes=moved(found.boxes), parts=moved(found.parts))
    _mark(image, shown, _CLOSE_UP // 17, parts=parts)
    return image


def _mark(image: Image.Image, found: Detections, text_size: int, *, parts: bool) -> None:
    pen, font = ImageDraw.Draw(image), ImageFont.truetype(_FONT, text_size)
    for k in reversed(range(len(found))):
        box = found.boxes[k]
        if parts:
            _mark_parts(pen, found.parts[k], max(2, float(boxes.areas(box)) ** 0.5 / 36))
        pen.rectangle(box.tolist(), outline=FOUND, width=max(2, text_size // 7))
        label = f" {' '.join(str(found.classes[k]).split())} {found.scores[k]:.2f} "
        label += f"{found.angles[k]:z.0f}\N{DEGREE SIGN} " * bool(found.angles[k])
        _, _, right, bottom = pen.textbbox((0, 0), label, font)
        x, y = max(0, min(box[0], image.width - right)), max(0, box[1] - bottom - 3)
        pen.rectangle((x, y, x + right, y + bottom + 3), fill=FOUND)
        pen.text((x, y), label, _WHITE, font)


def draw_patches(gallery: Gallery) -> Image.Image:
    """A column per part and a row per training object."""
    objects, parts, _ = gallery.parts.shape
    pitch = _TILE + 4
    sheet = Image.new("RGB", (parts * pitch, objects * pitch + 8), _WHITE)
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
        for colour, width in ((0, 0, 0), 7), (_WHITE, 3):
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
            pen.circle(middle.tolist(), radius, part_colour(part), (0, 0, 0), 1 + int(radius / 8))
