import numpy as np
import pytest
from PIL import ExifTags, Image

from coterie import InputError, images
from coterie.images import read_image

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


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(RGB)).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(read_image(tmp_path / "turned.png"), RGB)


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
