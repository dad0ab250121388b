"""Which network `deep` should use: the same recipe on DINOv2's tokens, and on ResNet-18's."""

from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks.detector.jobs import score, split
from benchmarks.detector.rival import resnet_features
from benchmarks.solver.markdown import table
from coterie.parts import PartDetector
from coterie.parts.descriptors.network import Network

_JOBS = ("bccd", "neu", "raccoons")


def _resnet_tokens(network: Network, images: list[np.ndarray], _: int) -> list[np.ndarray]:
    """Stages 2 and 3, which have as many channels as DINOv2, each with unit variance."""
    found = []
    for image in images:
        grid = np.array(image.shape[1::-1]) // network.patch
        fine = resnet_features(cv2.resize(image, 16 * grid))[:-3].numpy()
        tokens = fine.reshape(-1, grid[1], 2, grid[0], 2).mean(axis=(2, 4)).transpose(1, 2, 0)
        found.append(np.dstack([one / one.std() for one in np.dsplit(tokens, [128])]))
    return found


def networks(data: Path) -> str:
    """Each cell is the AP on held-out halves of the training photos, and then on the test's."""

    def estimate(job: str) -> str:
        detector = PartDetector(descriptor="deep").fit(split(data, job, "train"), estimate=True)
        return f"{detector.estimate.ap50:.3f}, {score(detector, split(data, job, 'test')).ap50:.3f}"

    rows = [["DINOv2-small", *map(estimate, _JOBS)]]
    with patch.object(Network, "tokens", _resnet_tokens):
        rows.append(["ResNet-18", *map(estimate, _JOBS)])
    return table("The network", ["Network", *_JOBS], rows)
