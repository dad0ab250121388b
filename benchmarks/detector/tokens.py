"""The jobs and seeds share their photos, so the network need see each only once.

This changes no result. Timings run in other processes, which it does not touch.
"""

import hashlib
from pathlib import Path

import numpy as np

from coterie.parts.descriptors.network import Network


def remember_in(folder: Path) -> None:
    compute = Network.tokens
    folder.mkdir(exist_ok=True)

    def one(network: Network, image: np.ndarray, threads: int) -> np.ndarray:
        key = hashlib.sha256(f"{network.channels}{image.shape}".encode() + image.tobytes())
        path = folder / f"{key.hexdigest()}.npy"
        if path.exists():
            return np.load(path)
        (tokens,) = compute(network, [image], threads)
        np.save(path, tokens)
        return tokens

    Network.tokens = lambda network, images, threads: [one(network, i, threads) for i in images]
