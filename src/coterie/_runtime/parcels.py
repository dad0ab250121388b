"""Values cut into parcels that are named by their content, so that each need travel only once.

Pickles pass only between a caller and its own workers, as with any executor. None is ever stored.
"""

import hashlib
import io
import pickle
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coterie._base.arrays import aligned_zeros

_LARGE_BYTES = 2**16

# Dask brings cloudpickle, which also sends closures.
_Pickler: Any = import_module("cloudpickle" if find_spec("cloudpickle") else "pickle").Pickler


class _Reader(pickle.Unpickler):
    values: Mapping[str, Any]

    def persistent_load(self, key: str) -> Any:
        return self.values[key]


class _Writer(_Pickler):  # type: ignore[misc]
    key_of: Callable[[object], str | None]
    needs: dict[str, None]

    def persistent_id(self, part: object) -> str | None:
        if (key := self.key_of(part)) is not None:
            self.needs[key] = None
        return key


class Parcel(NamedTuple):
    """A pickle, and the keys of the parcels that it refers to."""

    content: bytes
    needs: tuple[str, ...]

    def open(self, values: Mapping[str, Any]) -> Any:
        reader = _Reader(io.BytesIO(self.content))
        reader.values = values
        return reader.load()


Goods = Parcel | NDArray[Any]


def wrap(value: object, key_of: Callable[[object], str | None]) -> Parcel:
    """Pickle `value`, leaving out each object that has a key."""
    content = io.BytesIO()
    writer = _Writer(content, protocol=5)
    writer.key_of, writer.needs = key_of, {}
    writer.dump(value)
    return Parcel(content.getvalue(), tuple(writer.needs))


def unwrap(goods: Goods, values: Mapping[str, Any]) -> Any:
    """A pickle's value, or an array as kernels want it: writable, and aligned to a cache line."""
    if isinstance(goods, Parcel):
        return goods.open(values)
    array = aligned_zeros(goods.shape, goods.dtype)
    array[...] = goods
    return array


class Depot:
    """The shared values of one job, on the caller's side. It copies no large array."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.goods: dict[str, Goods] = {}
        self._keys: dict[int, tuple[str, object]] = {}

    def share(self, value: object) -> str:
        """Make parcels of `value` and of each large array in it, and return its key."""
        if (key := self.key_of(value)) is not None:
            return key
        goods: Goods
        if isinstance(value, np.ndarray) and _is_large(value):
            goods, digest = value, hashlib.sha256(f"{value.dtype}{value.shape}".encode())
            digest.update(value.reshape(-1).view(np.uint8).data)
        else:
            goods = wrap(value, lambda p: self.share(p) if _is_large(p) else self.key_of(p))
            digest = hashlib.sha256(goods.content)
        key = digest.hexdigest()
        # The value is held, or another object could come to have its id.
        self.values[key], self.goods[key], self._keys[id(value)] = value, goods, (key, value)
        return key

    def key_of(self, value: object) -> str | None:
        known = self._keys.get(id(value))
        return known and known[0]

    def with_needs(self, keys: Iterable[str]) -> tuple[str, ...]:
        """These keys and all that they need, each after its own needs."""
        found: dict[str, None] = {}
        for key in keys:
            if isinstance(goods := self.goods[key], Parcel):
                found.update(dict.fromkeys(self.with_needs(goods.needs)))
            found[key] = None
        return tuple(found)


def _is_large(value: object) -> bool:
    if type(value) is not np.ndarray or value.nbytes < _LARGE_BYTES:
        return False
    return value.dtype.kind in "biuf" and value.itemsize <= 8 and value.flags.c_contiguous
