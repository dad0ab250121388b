"""The colours of classes and of parts, which are the same in every picture."""

import colorsys
from collections.abc import Sequence

from coterie.parts.dataset import Label

Colour = tuple[int, int, int]
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)
_PALETTE: dict[str, Colour] = {
    "blue": (20, 90, 255),
    "orange": (255, 140, 0),
    "green": (0, 190, 70),
    "magenta": (235, 40, 220),
    "yellow": (255, 230, 0),
    "cyan": (0, 220, 235),
    "red": (225, 20, 30),
    "purple": (115, 40, 180),
    "lime": (180, 255, 90),
    "pink": (255, 175, 200),
    "brown": (135, 80, 30),
    "teal": (0, 115, 115),
}
_NAMED = _PALETTE | {"white": WHITE, "black": (30, 30, 30)}
_NAMED |= dict.fromkeys(("grey", "gray"), (150, 150, 150))


def class_colours(names: Sequence[Label]) -> dict[Label, Colour]:
    """A different colour for each of a model's classes. One that is called "red" is red."""
    unused = dict(_NAMED)
    named = {name: unused.pop(str(name).casefold(), None) for name in names}
    spare = [colour for word, colour in _PALETTE.items() if word in unused]
    spare += [_hue(k, 0.85 - 0.4 * (k % 2), 0.9 - 0.15 * (k % 3)) for k in range(len(names))]
    remaining = iter(spare)
    return {name: colour or next(remaining) for name, colour in named.items()}


def part_colour(part: int) -> Colour:
    return _hue(part, 0.9 - 0.35 * (part // 8 % 2), 1.0)


def ink_on(colour: Colour) -> Colour:
    """Black or white, whichever is easier to read on this colour."""
    red, green, blue = colour
    return BLACK if 0.299 * red + 0.587 * green + 0.114 * blue > 115 else WHITE


def _hue(k: int, saturation: float, value: float) -> Colour:
    """Hues a golden angle apart, so that any number of them differ."""
    shade = colorsys.hsv_to_rgb(k * 0.381966 % 1, saturation, value)
    red, green, blue = (round(255 * channel) for channel in shade)
    return red, green, blue
