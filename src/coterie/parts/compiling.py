"""Compiling the detector's kernels ahead of their first use."""

import numpy as np

from coterie._base.warnings import collected
from coterie.parts.creatures import creatures
from coterie.parts.descriptors.feature_context import FeatureContext
from coterie.parts.detector import PartDetector
from coterie.parts.tokens import Tokens


def compile_all() -> None:
    """Compile or load every kernel of the detector, on drawn images. Nothing is downloaded."""
    drawn = creatures(4, seed=1)
    with collected(withhold=True):
        PartDetector(parts=2, threads=1).fit(drawn).detect(drawn.images[0])
    pixels = np.asarray(drawn.images[0])[:48, :48].copy()
    codes = FeatureContext.learn(3, [pixels], np.random.default_rng(0)).describe(pixels)
    codes.responses(codes.patches(np.zeros((1, 2), np.int64)))
    Tokens(np.zeros((1, 1, 1), np.float32), np.ones(2)).at(np.zeros((1, 2)), 1.0, 1)
