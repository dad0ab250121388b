import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from coterie import InputError
from coterie._base import images
from coterie._base.images import image_size, read_image

RGB = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
RGB[0, 0] = 255
GREY = RGB[..., :1].repeat(3, axis=2)


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (RGB, RGB),
        (RGB.astype(np.int64), RGB),
        (RGB / 255, RGB),
        ((RGB / 255).astype(np.float16), RGB),
        (RGB.astype(np.uint16) * 257, RGB),
        (np.round(RGB / 255 * 4095).astype(np.uint16), RGB),
        (RGB[..., 0], GREY),
        (RGB[..., :1], GREY),
        (np.dstack([RGB, np.full((6, 9), 255, np.uint8)]), RGB),
        (np.dstack([RGB, np.zeros((6, 9), np.uint8)]), np.full_like(RGB, 255)),
        (np.asfortranarray(RGB), RGB),
    ],
)
def test_arrays_of_every_kind_give_the_same_pixels(array, expected):
    before = array.copy()
    assert np.array_equal(read_image(array), expected)
    assert np.array_equal(array, before)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (RGB.astype(float), "floats from 0 to 1"),
        (np.full((4, 4), np.nan), "floats from 0 to 1"),
        (-RGB.astype(int), "8 or 16 bits"),
        (RGB.transpose(2, 0, 1), "up to 4 channels"),
        (RGB[:0], "found \\(0, 9, 3\\)"),
        (RGB.astype(complex), "expected numbers"),
        (None, "a path or an array"),
    ],
)
def test_arrays_of_unknown_meaning_are_refused(array, message):
    with pytest.raises(InputError, match=message):
        read_image(array)


def test_a_sixteen_bit_file_keeps_its_shades(tmp_path):
    Image.fromarray(RGB[..., 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert np.array_equal(read_image(tmp_path / "deep.png"), GREY)


def deepened(pixels, bits):
    return np.round(pixels / 255 * (2**bits - 1)).astype(np.uint16)


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(
    ("ending", "alpha"),
    [("png", None), ("tif", None), ("ppm", None), ("png", 16), ("tif", 16), ("png", 10)],
)
def test_deep_colour_files_keep_their_brightness(tmp_path, bits, ending, alpha):
    planes = [deepened(RGB[..., ::-1], bits)]
    planes += [deepened(np.full((6, 9), 255), alpha)] if alpha else []
    cv2.imwrite(tmp_path / f"deep.{ending}", np.dstack(planes))
    assert np.array_equal(read_image(tmp_path / f"deep.{ending}"), RGB)


@pytest.mark.parametrize("pixels", [RGB, GREY[..., 0]])
def test_a_hot_pixel_does_not_darken_the_rest(tmp_path, pixels):
    deep = deepened(pixels, 10)
    deep[0, 0] = 65535
    cv2.imwrite(tmp_path / "hot.png", deep[..., ::-1] if deep.ndim == 3 else deep)
    assert np.array_equal(read_image(tmp_path / "hot.png"), read_image(pixels))


def sideways():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return exif


@pytest.mark.parametrize("ending", ["png", "tif", "webp"])
def test_exif_orientation_is_applied(tmp_path, ending):
    path = tmp_path / f"turned.{ending}"
    Image.fromarray(np.rot90(RGB)).save(path, exif=sideways(), lossless=True)
    assert np.array_equal(read_image(path), RGB)
    assert image_size(path) == (9, 6)


@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_pillows_whatever_the_other_tags_hold(tmp_path, orientation):
    def saved(*odd):
        tags = [struct.pack("<HHII", 274, 3, 1, orientation), *odd]
        exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + b"".join(tags) + bytes(4)
        Image.fromarray(RGB).save(tmp_path / "a.jpg", exif=exif)
        return tmp_path / "a.jpg"

    with Image.open(saved()) as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    resolution_as_text = struct.pack("<HHI4s", 282, 2, 3, b"72")
    assert np.array_equal(read_image(saved(resolution_as_text)), expected)
    assert image_size(saved(resolution_as_text)) == expected.shape[1::-1]


def test_deep_colour_is_turned_upright_too(tmp_path):
    stored = deepened(np.rot90(RGB), 12)
    png = cv2.imencode(".png", stored[..., ::-1])[1].tobytes()
    chunk = b"eXIf" + sideways().tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "a.png").write_bytes(png[:33] + chunk + png[33:])
    tags = {256: 6, 257: 9, 258: 16, 259: 1, 262: 2, 273: 134, 274: 6, 277: 3, 278: 9, 279: 324}
    fields = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    header = b"II*\0" + struct.pack("<IH", 8, len(tags)) + fields + bytes(4)
    (tmp_path / "a.tif").write_bytes(header + stored.astype("<u2").tobytes())
    for path in tmp_path / "a.png", tmp_path / "a.tif":
        assert np.array_equal(read_image(path), RGB)


def test_bad_files_are_named(tmp_path, monkeypatch):
    Image.fromarray(RGB.repeat(20, 0).repeat(20, 1)).save(tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:900])
    (tmp_path / "text.jpg").write_text("hello")
    for name, cause in [("cut", "truncated"), ("text", "not an image"), ("none", "No such file")]:
        with pytest.raises(InputError, match=f"{name}.jpg: .*{cause}"):
            read_image(tmp_path / f"{name}.jpg")
    monkeypatch.setattr(images, "MAX_PIXELS", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read_image(tmp_path / "whole.jpg")


def tiff(path, values, photometric, extra=None, planar=1):
    height, width, bands = np.atleast_3d(values).shape
    tags = {256: width, 257: height, 258: 8 * values.itemsize, 259: 1, 262: photometric}
    tags |= {273: 8, 277: bands, 278: height, 279: values.nbytes, 284: planar}
    tags |= {} if extra is None else {338: extra}
    tags[339] = 3 if values.dtype.kind == "f" else 1
    fields = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + values.nbytes) + values.tobytes()
    path.write_bytes(start + struct.pack("<H", len(tags)) + fields + bytes(4))
    return path


@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("extra", [None, 0, 1, 2])
def test_a_tiffs_fourth_band_is_alpha_only_if_it_says_so(tmp_path, bits, extra):
    bands = np.dstack([RGB, np.full((6, 9), 255, np.uint8)])
    bands[3:, :, 3] = 0
    values = bands if bits == 8 else deepened(bands, bits)
    expected = np.where(bands[..., 3:] | (not extra), RGB, 255)
    if extra == 1:
        values = values * (bands[..., 3:] > 0)
    found = read_image(tiff(tmp_path / "a.tif", values, 2, extra))
    assert abs(found.astype(int) - expected).max() <= 1


@pytest.mark.parametrize(
    "values", [GREY[..., 0], deepened(GREY[..., 0], 16), (GREY[..., 0] / 255).astype(np.float32)]
)
def test_white_is_zero_at_any_depth(tmp_path, values):
    path = tiff(tmp_path / "a.tif", values, 0)
    with Image.open(path) as opened:
        assert np.array_equal(read_image(opened), 255 - GREY)
    assert np.array_equal(read_image(path), 255 - GREY)


def test_deep_colour_in_separate_planes_is_refused(tmp_path):
    with pytest.raises(InputError, match="separate planes"):
        read_image(tiff(tmp_path / "a.tif", deepened(RGB, 16), 2, planar=2))
