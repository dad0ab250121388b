"""Seeded embeddings of several kinds, and the greedy method that users would write for them."""

import numpy as np

KINDS = ("normal", "unit", "clustered", "cone")
_BAND = 50_000


def embeddings(kind: str, count: int, dimensions: int = 64, seed: int = 0):
    """Float32 rows, and a group for each; a group has about 100 rows.

    normal: standard normal entries. unit: the same at length 1. clustered: unit rows around a
    centre per group. cone: as text embeddings are, with a shared direction and a falling spectrum.
    """
    random = np.random.default_rng(seed)
    groups = random.integers(0, max(100, count // 100), count)
    rows = random.standard_normal((count, dimensions), np.float32)
    centres = random.standard_normal((groups.max() + 1, dimensions), np.float32)
    for top in range(0, count, _BAND):
        band = rows[top : top + _BAND]
        if kind in ("clustered", "cone"):
            band += 2 * centres[groups[top : top + _BAND]]
        if kind == "cone":
            band /= np.sqrt(np.arange(1, dimensions + 1, dtype=np.float32))
            band[:, -1] += 4
        if kind != "normal":
            band /= np.linalg.norm(band, axis=1, keepdims=True)
    return rows, groups


def greedy(rows, groups, size: int, scale: float, scores=None):
    """Add the item that gains most, from the longest row on; one item per group."""
    gains = np.zeros(len(rows)) if scores is None else scores.astype(float)
    item = np.einsum("ij,ij->i", rows, rows).argmax() if scores is None else gains.argmax()
    chosen = []
    for _ in range(size):
        chosen.append(item)
        gains += scale * (rows @ rows[item])
        gains[groups == groups[item]] = -np.inf
        item = gains.argmax()
    return np.sort(chosen)
