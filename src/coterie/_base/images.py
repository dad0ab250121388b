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
_DEEP = re.compile(r"(RGBA?|LA);16B|'RGB', 65535")
"""How Pillow describes 16-bit colour in PNG and PPM files."""
_TAG, _PREMULTIPLIED, _STRAIGHT = ExifTags.Base, (1,), (2,)
"""TIFF's tags, and the values of ExtraSamples that mean alpha."""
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
            return read_image(opened, str(image))
    if isinstance(image, Image.Image):
        return _from_pillow(image, place)
    return _from_array(image, place)


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """The upright width and height, from the file's header alone."""
    with _opened(path) as image:
        sideways = _orientation(image) in _SIDEWAYS
        return (image.height, image.width) if sideways else image.size


def _orientation(image: Image.Image) -> Any:
    """The turn that is still to be made. Pillow and OpenCV both turn a TIFF as they open it."""
    return 1 if image.format == "TIFF" else image.getexif().get(_TAG.Orientation, 1)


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


def _from_pillow(image: Image.Image, place: str) -> Pixels:
    tags, layouts = getattr(image, "tag_v2", {}), str(getattr(image, "tile", ""))
    deep_colour = _DEEP.search(layouts) or 16 in tags.get(_TAG.BitsPerSample, ())
    # In TIFF, a band past the colours is alpha only if a tag says so. It may be infrared.
    extra = tags.get(_TAG.ExtraSamples, ())[:1]
    alpha = extra in (_PREMULTIPLIED, _STRAIGHT) if tags else image.has_transparency_data
    if deep_colour and image.mode in ("RGB", "RGBA", "LA") and vars(image).get("filename"):
        if tags.get(_TAG.PlanarConfiguration) == 2:
            raise InputError(f"{place}: 16-bit colour in separate planes is not read; save as PNG")
        array = _deep_colour(image, alpha, premultiplied=extra == _PREMULTIPLIED)
    else:
        wanted = "RGBA" if alpha else "RGB"
        kept = image.mode == wanted or image.mode.startswith(("I", "F"))
        array = np.asarray(image if kept else image.convert(wanted))
    pixels = _from_array(array, place)
    # Pillow applies WhiteIsZero only up to 8 bits.
    if array.dtype != np.uint8 and tags.get(_TAG.PhotometricInterpretation) == 0:
        pixels = 255 - pixels
    turn = _UPRIGHTING.get(_orientation(image))
    return pixels if turn is None else np.asarray(Image.fromarray(pixels).transpose(turn))


def _deep_colour(image: Any, alpha: bool, *, premultiplied: bool) -> NDArray[Any]:
    """Pillow keeps only the high byte of 16-bit colour, which leaves 10-bit files black."""
    image.load()  # Its errors say what is wrong with a damaged file. OpenCV has none.
    decoded = cv2.imdecode(np.fromfile(image.filename, np.uint8), cv2.IMREAD_UNCHANGED)
    if decoded is None or decoded.ndim != 3:
        return np.asarray(image)
    array = decoded[..., [2, 1, 0, 3][: min(3 + alpha, decoded.shape[2])]]
    if premultiplied:
        array[..., :3] = (array[..., :3] / array[..., 3:].clip(1)).clip(0, 1) * 65535
    return array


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
