"""Photos, from files or arrays, as upright 8-bit RGB. This needs the ``vision`` extra."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from coterie._base.errors import InputError
from coterie._base.image_suffixes import UNREAD

Pixels = NDArray[np.uint8]
"""Shape (height, width, 3): red, green and blue."""

ImageLike = str | os.PathLike[str] | NDArray[Any] | Image.Image

MAX_PIXELS = 150_000_000
_HOT_PIXELS = 1e-4
"""This share of the pixels, and at least one, may be a sensor's faults."""
_DEEP = re.compile(r"(RGB[AXa]?|LA);16[BLN]|'RGB', 65535")
"""How Pillow describes 16-bit colour in PNG, TIFF and PPM files."""
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""Pillow's `exif_transpose` also rewrites all other tags, and fails on any of an unusual type."""
_SIDEWAYS = (5, 6, 7, 8)
"""The EXIF orientations that exchange width and height."""


def read_image(image: ImageLike, place: str = "image") -> Pixels:
    """The pixels of a file or an array. They may be the caller's: do not change them.

    Errors name the file, or else `place`.
    """
    if isinstance(image, str | os.PathLike):
        with _opened(image) as opened:
            return read_image(
                _deep_colour(opened) if _is_deep_colour(opened) else opened, str(image)
            )
    if isinstance(image, Image.Image):
        image.load()
        turn = _UPRIGHTING.get(_orientation(image))
        upright = image if turn is None else image.transpose(turn)
        deep = upright.mode.startswith(("I", "F"))
        wanted = "RGBA" if upright.has_transparency_data else "RGB"
        image = np.asarray(upright if deep or upright.mode == wanted else upright.convert(wanted))
    return _from_array(image, place)


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """The upright width and height, from the file's header alone."""
    with _opened(path) as image:
        sideways = _orientation(image) in _SIDEWAYS
        return (image.height, image.width) if sideways else image.size


def _orientation(image: Image.Image) -> Any:
    """The turn that is still to be made. Pillow and OpenCV both turn a TIFF as they open it."""
    return 1 if image.format == "TIFF" else image.getexif().get(ExifTags.Base.Orientation, 1)


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Image.Image]:
    too_large = f"{path}: larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path)
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except UnidentifiedImageError as error:
        if str(path).lower().endswith(UNREAD):
            raise InputError(f"{path}: this format is not read; convert it to JPEG") from error
        raise InputError(f"{path}: not an image in a known format") from error
    except (OSError, ValueError, SyntaxError, RuntimeError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read: {cause}") from error


def _is_deep_colour(image: Image.Image) -> bool:
    layouts = " ".join(str(tile.args) for tile in getattr(image, "tile", []))
    return image.mode in ("RGB", "RGBA", "LA") and bool(_DEEP.search(layouts))


def _deep_colour(image: Image.Image) -> Image.Image:
    """Pillow keeps only the high byte of 16-bit colour, which leaves 10-bit files black."""
    path = getattr(image, "filename", "")
    image.load()  # It still is the one to say what is wrong with a damaged file.
    decoded = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if decoded is None or decoded.ndim != 3:
        return image
    shallow = Image.fromarray(_from_array(decoded[..., [2, 1, 0, 3][: decoded.shape[2]]], path))
    shallow.getexif()[ExifTags.Base.Orientation] = _orientation(image)
    return shallow


def _from_array(array: Any, place: str) -> Pixels:
    if not isinstance(array, np.ndarray):
        raise InputError(f"{place}: expected a path or an array, found a {type(array).__name__}")
    if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
        raise InputError(
            f"{place}: expected shape (height, width) or (height, width, channels) with up to 4 "
            f"channels, found {array.shape}"
        )
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError(f"{place}: larger than the limit of {MAX_PIXELS // 10**6} megapixels")
    array = np.atleast_3d(array)
    transparent = array.shape[2] in (2, 4)
    pixels = _eight_bit(array[..., :-1] if transparent else array, place)
    if transparent:
        # Whatever colour hides under transparency, a viewer shows the page behind.
        shade = (255 - pixels).astype(np.uint16) * _eight_bit(array[..., -1:], place)
        pixels = (255 - (shade + 127) // 255).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(pixels, (*pixels.shape[:2], 3)))


def _eight_bit(array: NDArray[Any], place: str) -> Pixels:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "biuf":
        raise InputError(f"{place}: expected numbers, found {array.dtype}")
    low, high = float(array.min()), float(array.max())
    if array.dtype.kind in "bf":
        # Resampling overshoots 0..1 a little. Anything further out has an unknown scale.
        if not -0.25 <= low <= high <= 1.25:
            raise InputError(
                f"{place}: expected floats from 0 to 1, found {low:g} to {high:g}; "
                "rescale them, or convert to uint8"
            )
        white = 1.0
    else:
        if low < 0 or high > 65535:
            raise InputError(f"{place}: expected 8 or 16 bits a value, found {low:g} to {high:g}")
        # Cameras put 10, 12 or 14 bits in a 16-bit file.
        levels = array.max(axis=2).ravel()
        rank = max(0, len(levels) - 2 - int(_HOT_PIXELS * len(levels)))
        white = 2.0 ** max(8, int(np.partition(levels, rank)[rank]).bit_length()) - 1
    scaled = array.astype(np.float32) * np.float32(255 / white) + np.float32(0.5)
    return np.asarray(scaled.clip(0, 255), np.uint8)
