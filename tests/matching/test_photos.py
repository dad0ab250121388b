import cv2
import numpy as np
import pytest

from coterie import CoterieWarning, match_photos, match_points
from coterie._base.images import read_image
from coterie.matching import photos
from coterie.matching.pixels import warped


def texture(seed, side=200):
    coarse = np.random.default_rng(seed).integers(256, size=(side // 6, side // 6, 3), dtype="u1")
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def matched(first, second, mirror=False):
    found = photos.keypoints(first, second, mirror=mirror)
    match = match_points(**found._asdict(), motion="deformable", mirror=mirror)
    return match, found.source[match.pairs[:, 0]], found.target[match.pairs[:, 1]]


def test_a_warp_that_no_homography_fits():
    def origin(points):
        return points + 6 * np.sin(points[..., ::-1] / 25)

    pixels = np.indices((200, 200), "f4").transpose(2, 1, 0)
    warped = cv2.remap(texture(0), origin(pixels).astype("f4"), None, cv2.INTER_LINEAR)
    match, source, target = matched(texture(0), warped)
    errors = np.linalg.norm(origin(target) - source, axis=1)
    assert match.significant
    assert (errors < 2).sum() >= max(200, 0.98 * len(errors))


def test_a_mirrored_photo():
    _, source, target = matched(texture(0, 120), texture(0, 120)[:, ::-1].copy(), mirror=True)
    assert len(source) > 50
    assert target == pytest.approx(source * [-1, 1] + [119, 0], abs=2)


def test_a_shrunk_photo_keeps_its_own_coordinates(monkeypatch):
    monkeypatch.setattr(photos, "_LONGEST_SIDE", 200)
    _, source, target = matched(texture(0), texture(0).repeat(2, axis=0).repeat(2, axis=1))
    assert np.median(np.abs(target - (2 * source + 0.5))) < 0.01


def test_unrelated_and_blank_photos():
    assert not matched(texture(0, 100), texture(1, 100))[0].significant
    for pair in [
        (texture(0), np.zeros((1, 1, 3), "u1")),
        (np.zeros((50, 50, 3), "u1"), texture(0)),
    ]:
        assert len(matched(*pair)[0].pairs) == 0


def test_oxford(data):
    folder = data / "images/oxford/graf"
    _, source, target = matched(read_image(folder / "img1.jpg"), read_image(folder / "img2.jpg"))
    places = cv2.perspectiveTransform(source[None], np.loadtxt(folder / "H1to2p"))[0]
    errors = np.linalg.norm(places - target, axis=1)
    assert (errors < 3).sum() >= max(1050, 0.96 * len(errors))


@pytest.mark.parametrize("bend", [0, 6])
def test_photos_get_the_motion_that_they_need(bend):
    slant = np.array([[1, 0.1, -5], [-0.05, 1.1, 4], [4e-4, 2e-4, 1]])

    def origin(points):
        places = cv2.perspectiveTransform(points.reshape(1, -1, 2), slant).reshape(points.shape)
        return places + bend * np.sin(points[..., ::-1] / 25)

    grid = np.indices((200, 200), "f4").transpose(2, 1, 0).copy()
    target = cv2.remap(texture(0), origin(grid).astype("f4"), None, cv2.INTER_LINEAR)
    match, inner = match_photos(texture(0), target), grid[30:170, 30:170]
    assert (match.motion, match.significant) == ("deformable" if bend else "homography", True)
    assert np.abs(match.apply(origin(inner)) - inner).mean() < (0.3 if bend else 0.1)
    ends = [points[own] for points, own in zip(match.keypoints, match.pairs.T, strict=True)]
    assert match.residuals == pytest.approx(np.linalg.norm(match.apply(ends[0]) - ends[1], axis=1))
    differences = warped(texture(0), match, target.shape).astype(int) - target
    assert np.abs(differences[30:170, 30:170]).mean() < 6


def test_a_symmetric_part_does_not_pass_for_a_match_of_a_mirrored_photo():
    photo = texture(0, 300)
    photo[100:190, 150:195] = photo[100:190, 105:150][:, ::-1]
    with pytest.warns(CoterieWarning, match="mirror=True"):
        assert not match_photos(photo, photo[:, ::-1].copy()).significant


def test_black_padding_does_not_pull_on_the_homography():
    motion = np.array([[0.8, 0.2, 10], [-0.15, 0.85, 50], [3e-4, 1e-4, 1]])
    match = match_photos(texture(0, 300), cv2.warpPerspective(texture(0, 300), motion, (300, 320)))
    corners = np.array([[0.0, 0], [299, 0], [0, 299], [299, 299]])
    true = cv2.perspectiveTransform(corners[None], motion)[0]
    assert match.apply(corners) == pytest.approx(true, abs=0.15)
