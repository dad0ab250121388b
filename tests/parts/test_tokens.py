import numpy as np
from scipy.ndimage import map_coordinates

from coterie.parts.tokens import Tokens

RANDOM = np.random.default_rng(0)
TOKENS = Tokens(RANDOM.random((5, 7, 3), np.float32), np.array([10.0, 20.0]))


def test_points_are_read_as_scipy_interpolates_them():
    points = np.vstack([RANDOM.random((200, 2)) * [70, 100], [[0, 0], [70, 100]]])
    places = (points / TOKENS.step - 0.5).T[::-1]
    expected = [
        map_coordinates(TOKENS.values[..., c], places, order=1, mode="nearest") for c in (0, 1)
    ]
    assert np.allclose(TOKENS.at(points, 0.0, 2), np.transpose(expected), atol=1e-5)
    assert np.allclose(TOKENS.at(TOKENS.middles(), 0.0, 3), TOKENS.values)


def test_a_wide_blur_gives_the_mean_and_the_outside_gives_zero():
    assert np.allclose(TOKENS.at(np.array([[30.0, 50]]), 1e7, 3), TOKENS.values.mean(axis=(0, 1)))
    assert not TOKENS.at(np.array([[-1, 50], [30, 101], [np.nan, 1]]), 0.0, 3).any()
