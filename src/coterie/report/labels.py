"""The labels of detections in a picture, and the legend that a crowd needs."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from coterie._base.arrays import Floats
from coterie.parts import Detections
from coterie.parts.dataset import Label
from coterie.report.colours import Colour, ink_on
from coterie.report.placement import Size, place_labels, place_legend

_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
"""Pillow's own has no accents."""
_LONGEST_NAME = 28


def draw_labels(
    image: Image.Image, found: Detections, colours: Mapping[Label, Colour], text_size: int
) -> None:
    """Give each detection its class and score, best first.

    If some find no room, all show only their scores, as far as those fit, and a legend names and
    counts the colours.
    """
    pen, font = ImageDraw.Draw(image), ImageFont.truetype(_FONT, text_size)
    height, margin = sum(font.getmetrics()), max(1, text_size // 5)

    def size(text: str) -> Size:
        return int(font.getlength(text)) + 2 * margin, height

    def write(text: str, place: Floats, name: Label) -> None:
        left, top, right, bottom = place.tolist()
        pen.rectangle((left, top, right - 1, bottom - 1), fill=colours[name])
        pen.text((left + margin, top), text, ink_on(colours[name]), font)

    names, taken = found.classes.tolist(), np.zeros((0, 4))
    figures = [
        f"{score:.2f}" + f" {angle:z.0f}\N{DEGREE SIGN}" * bool(angle)
        for score, angle in zip(found.scores, found.angles, strict=True)
    ]
    texts = [f"{_short(name)} {text}" for name, text in zip(names, figures, strict=True)]
    places = place_labels(found.boxes, list(map(size, texts)), image.size, taken)
    if any(place is None for place in places):
        counts = Counter(names)
        rows = {name: f"{_short(name)}: {counts[name]}" for name in colours if name in counts}
        width = max(size(text)[0] for text in rows.values())
        legend = place_legend(found.boxes, (width, height * len(rows)), image.size)
        if legend is not None:
            for k, (name, text) in enumerate(rows.items()):
                start = legend[:2] + np.array([0, k * height])
                write(text, np.append(start, start + np.array([width, height])), name)
            texts = figures
            places = place_labels(found.boxes, list(map(size, texts)), image.size, legend[None])
    for text, place, name in zip(texts, places, names, strict=True):
        if place is not None:
            write(text, place, name)


def _short(name: Label) -> str:
    text = " ".join(str(name).split())
    return (
        text
        if len(text) <= _LONGEST_NAME
        else f"{text[: _LONGEST_NAME - 1]}\N{HORIZONTAL ELLIPSIS}"
    )
