import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from coterie.parts.descriptors import feature_context
from coterie.parts.descriptors.feature_context import FeatureContext
from coterie.parts.descriptors.hog import Hog
from coterie.parts.kernels.gradients import orientation_histograms


def texture(rows, columns, seed=0):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(rows, columns, 3)), (2, 2, 0))
    return (128 + 300 * noise).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def context():
    images = [texture(80, 80, seed) for seed in range(4)]
    return FeatureContext.learn(7, images, np.random.default_rng(0))


@pytest.fixture(params=["hog", "feature-context"])
def descriptor(request, context):
    return Hog(5) if request.param == "hog" else context


def every_cell(features):
    return np.indices((features.rows, features.columns))[::-1].reshape(2, -1).T


@pytest.mark.parametrize(("cell", "bins"), [(4, 8), (6, 16), (2, 18)])
def test_histograms_follow_their_definition(cell, bins):
    pixels = texture(5 * cell, 7 * cell)
    padded = np.pad(pixels.astype(float), [(1, 1), (1, 1), (0, 0)], "edge")
    gradient = padded[1:-1, 2:] - padded[1:-1, :-2] + 1j * (padded[2:, 1:-1] - padded[:-2, 1:-1])
    gradient.real[:, [0, -1]] = 0
    strongest = (gradient.real**2 + gradient.imag**2).argmax(axis=2)[..., None]
    gradient = np.take_along_axis(gradient, strongest, axis=2)
    off = np.angle(gradient * np.exp(-2j * np.pi * np.arange(bins) / bins)) * bins / (2 * np.pi)
    votes = abs(gradient) * np.maximum(1 - abs(off), 0)
    down, across = (
        np.maximum(1 - abs((np.arange(n * cell) + 0.5) / cell - np.arange(n)[:, None] - 0.5), 0)
        for n in (5, 7)
    )
    expected = np.einsum("yxb,ry,cx->brc", votes, down, across)
    found = orientation_histograms(pixels, cell, bins)
    assert np.allclose(found.sum(axis=0), expected.sum(axis=0), rtol=1e-4)
    assert abs(found - expected).max() < 0.05 * expected.max()


@pytest.mark.parametrize("shape", [(1, 1), (2, 30), (17, 3), (9, 11)])
@pytest.mark.parametrize("count", [1, 6])
def test_responses_are_dot_products_with_patches(descriptor, shape, count):
    features = descriptor.describe(texture(*np.multiply(shape, descriptor.cell)))
    filters = np.random.default_rng(1).normal(size=(count, descriptor.length)).astype(np.float32)
    expected = (filters @ features.patches(every_cell(features)).T).reshape(count, *shape)
    assert np.allclose(features.responses(filters)[..., : shape[1]], expected, atol=1e-3)


def test_mirrored_patches_are_those_of_the_mirrored_image(descriptor):
    pixels = texture(8 * descriptor.cell, 10 * descriptor.cell)
    plain, flipped = descriptor.describe(pixels), descriptor.describe(pixels[:, ::-1].copy())
    cells = every_cell(plain)
    expected = flipped.patches(cells * [-1, 1] + [9, 0])
    assert np.allclose(descriptor.mirrored(plain.patches(cells)), expected, atol=1e-3)
    assert not np.allclose(plain.patches(cells), expected, atol=1e-3)


def test_flat_patches_and_those_outside_are_zero(descriptor):
    size = 6 * descriptor.cell
    flat = descriptor.describe(np.full((size, size, 3), 77, np.uint8))
    assert not flat.patches(every_cell(flat)).any()
    patches = descriptor.describe(texture(size, size)).patches(np.array([[-1, 2], [2, 6], [5, 5]]))
    assert patches.any(axis=1).tolist() == [False, False, True]


def test_feature_context_pools_the_five_nearest_words(context):
    pixels = texture(48, 48, seed=9)
    sift = np.concatenate([chunk.copy() for _, chunk in feature_context._sift(pixels)])[: 13 * 13]
    squares = np.square(sift[:, None] - context.words).sum(axis=2)
    codes = np.exp(-squares / (2 * context.spreads**2)) / context.spreads
    codes[squares > np.sort(squares, axis=1)[:, 4:5]] = 0
    y, x, region = context.regions
    sites = codes.reshape(13, 13, -1)[y + 2, x + 3]
    expected = np.concatenate([sites[region == k].max(axis=0) for k in range(12)])
    (patch,) = context.describe(pixels).patches(np.array([[6, 5]]))
    assert np.allclose(patch, expected / np.linalg.norm(expected), atol=1e-4)
