"""The jobs and seeds share their photos, so the network need see each only once.

This changes no result. Timings do not use it.
"""

import hashlib
from contextlib import AbstractContextManager
from io import BytesIO
from pathlib import Path
from unittest.mock import patch

import numpy as np

from coterie._base.files import write_bytes
from coterie.parts.descriptors.network import Network


def remembered_in(folder: Path) -> AbstractContextManager[object]:
    compute = Network.tokens
    folder.mkdir(exist_ok=True)

    def one(network: Network, image: np.ndarray, threads: int) -> np.ndarray:
        key = hashlib.sha256(f"{network.channels}{image.shape}".encode() + image.tobytes())
        path = folder / f"{key.hexdigest()}.npy"
        if path.exists():
            return np.load(path)
        (tokens,) = compute(network, [image], threads)
        np.save(stored := BytesIO(), tokens)
        write_bytes(path, stored.getvalue())
        return tokens

    def many(network: Network, images: list[np.ndarray], threads: int) -> list[np.ndarray]:
        return [one(network, image, threads) for image in images]

    return patch.object(Network, "tokens", many)
