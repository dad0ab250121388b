import numpy as np
import pytest
from scipy.signal import correlate

from coterie.parts.head.layers import DILATIONS, WIDTH, Layers, neighbours
from coterie.parts.learning.head.descent import Learner


@pytest.fixture
def network():
    random = np.random.default_rng(0)
    layers = Learner.new(5, 2, random).layers
    return Layers._make(w + random.normal(0, 0.03, w.shape) for w in layers), random


def test_the_layers_are_convolutions_that_end_at_the_photos_edge(network):
    layers, random = network
    inputs, inside = random.normal(size=(7, 9, 5)), np.zeros((2, 9, 12), bool)
    inside[1, 1:8, 3:] = True
    state = inputs @ layers.stem + layers.biases[0]
    for kernel, bias, step in zip(layers.kernels, layers.biases[1:], DILATIONS, strict=True):
        spread = np.zeros((2 * step + 1, 2 * step + 1, WIDTH, WIDTH))
        spread[::step, ::step] = kernel.reshape(3, 3, WIDTH, WIDTH)
        below = state.clip(0)
        below = np.pad(below, ((step, step), (step, step), (0, 0)))
        maps = [correlate(below, spread[..., k], mode="valid") for k in range(WIDTH)]
        state = state + np.concatenate(maps, axis=-1) + bias
    ours, _ = layers.forward(inputs.reshape(-1, 5), neighbours(inside))
    assert np.allclose(ours.reshape(7, 9, -1), state.clip(0) @ layers.output + layers.output_bias)


@pytest.mark.parametrize("field", Layers._fields)
def test_gradients_agree_with_finite_differences(network, field):
    layers, random = network
    inside = random.random((2, 6, 7)) < 0.8
    inputs, around = random.normal(size=(inside.sum(), 5)), neighbours(inside)
    outputs, active = layers.forward(inputs, around)
    slopes, weights = random.normal(size=outputs.shape), getattr(layers, field)
    change = 1e-8 * random.normal(size=weights.shape)
    moved, _ = layers._replace(**{field: weights + change}).forward(inputs, around)
    gradient = getattr(layers.backward(inputs, around, active, slopes), field)
    expected = ((moved - outputs) * slopes).sum()
    assert (gradient * change).sum() == pytest.approx(expected, rel=1e-3)
