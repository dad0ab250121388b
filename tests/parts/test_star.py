from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coterie.parts import boxes
from coterie.parts.kernels.springs import Deformation
from coterie.parts.photo import Frame, Photo
from coterie.parts.star import Scanner, Star


@given(st.integers(1, 7), st.integers(1, 70), st.integers(1, 3), st.integers(0, 2**32))
def test_scores_and_places_agree_with_brute_force(rows, columns, parts, seed):
    random = np.random.default_rng(seed)
    responses = random.normal(size=(2 * parts, rows, columns + 2)).astype(np.float32)
    springs = random.random((parts, 2), np.float32)
    shape = Deformation(
        random.integers(-9, 10, (parts, 2)), springs, random.integers(0, 4, (parts, 2))
    )
    star = Star(np.zeros((parts, 1), np.float32), shape, np.array([0.5, -0.25]))
    features = SimpleNamespace(rows=rows, columns=columns, responses=lambda _: responses)
    scan = Scanner(star, SimpleNamespace(mirrored=lambda filters: filters)).scan(features)

    def worth(side, part, rest, step):
        x, y = rest + step
        inside = 0 <= x < columns and 0 <= y < rows
        return (responses[side * parts + part, y, x] if inside else 0) - springs[part] @ np.square(
            step
        )

    places = random.integers((2, rows, columns), size=(6, 3))
    found = scan.at(*places.T.copy())
    for (side, y, x), score, placed in zip(places, found.score, found.parts, strict=True):
        total = star.biases[side]
        for part, rest in enumerate(shape.rests * [1 - 2 * side, 1] + [x, y]):
            steps = product(*(range(-reach, reach + 1) for reach in shape.reach[part]))
            best = max(worth(side, part, rest, step) for step in steps)
            assert worth(side, part, rest, placed[part] - rest) == pytest.approx(best, abs=1e-5)
            total += best
        assert score == pytest.approx(total, abs=1e-4)


@pytest.mark.parametrize("step", [1.7, 6, 15, 40])
def test_a_view_puts_things_where_its_frame_says(step):
    y, x = np.indices((301, 403)) + 0.5
    blob = 255 * np.exp(-((x - 217) ** 2 + (y - 122) ** 2) / (2 * 15**2))
    frame = Frame.over(np.array([101.0, 20, 333, 260]), step)
    seen = Photo(blob.round().astype(np.uint8)[..., None].repeat(3, 2)).view(frame, 6)[..., 0]
    middle = ((np.indices(seen.shape)[::-1] + 0.5) * seen).sum(axis=(1, 2)) / seen.sum()
    assert np.allclose(frame.to_photo(middle / 6), [217, 122], atol=0.1)


def test_suppression_by_overlap_and_by_cover():
    found = np.array(
        [[0, 0, 10, 10], [1, 0, 11, 10], [2, 2, 5, 5], [8, 0, 18, 10], [-9, -9, 30, 30.0]]
    )
    scores = np.array([5, 4, 3, 2, 1.0])
    assert boxes.suppress(found, scores, 0.5, 1, 9).tolist() == [0, 2, 3, 4]
    assert boxes.suppress(found, scores, 1, 0.5, 9).tolist() == [0, 3, 4]
    assert boxes.suppress(found, -scores, 1, 0.5, 9).tolist() == [4]
    assert boxes.suppress(found, scores, 1, 1, 2).tolist() == [0, 1]
