"""Reading the arrays of a model file, which may be damaged."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from coterie._base.errors import InputError

NOT_A_MODEL = "not a Coterie model file, or a damaged one"


class Arrays:
    """Reads arrays, and checks type, shape and range, since the kernels check no index."""

    def __init__(self, archive: Mapping[str, Any], prefix: str) -> None:
        self._archive, self._prefix = archive, prefix

    def __contains__(self, key: str) -> bool:
        return self._prefix + key in self._archive

    def array(
        self,
        key: str,
        dtype: DTypeLike,
        shape: tuple[int, ...],
        low: float = -1e9,
        high: float = 1e9,
    ) -> NDArray[Any]:
        """In `shape`, -1 stands for any positive length, and -2 for any length."""
        array: NDArray[Any] = self._archive[self._prefix + key]
        lengths = zip(array.shape, shape, strict=True)
        fits = all(
            found == wanted or (wanted < 0 and found >= wanted + 2) for found, wanted in lengths
        )
        if fits:
            with np.errstate(invalid="ignore"):
                array = array.astype(dtype, "C", "safe")
        if not fits or not ((array >= low) & (array <= high)).all():
            raise InputError(f'a damaged model file: "{self._prefix + key}" is not as expected')
        return array

    def number(self, key: str, low: float = -1e9, high: float = 1e9) -> float:
        return float(self.array(key, np.float64, (), low, high))
