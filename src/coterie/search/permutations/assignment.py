"""The quadratic assignment problem of Koopmans and Beckmann."""

from typing import NamedTuple

import numpy as np

from coterie._base.arrays import Floats, Indices


class QuadraticAssignment(NamedTuple):
    """Minimise the sum over ordered (i, j) of ``flows[i, j] * distances[p[i], p[j]]``."""

    flows: Floats
    distances: Floats

    def cost(self, places: Indices) -> float:
        return float(np.einsum("ij,ij", self.flows, self.distances[places][:, places]))

    def lower_bound(self) -> float:
        """The cost if the largest flows could each take the shortest distances."""
        diagonal = np.eye(len(self.flows), dtype=bool)
        return sum(
            float((np.sort(self.flows[part]) * np.sort(self.distances[part])[::-1]).sum())
            for part in (diagonal, ~diagonal)
        )
