"""Pickling that replaces shared objects by hashes of their content, so that each travels once.

Pickles pass only between a caller and its own workers, as with any executor. None is ever stored.
"""

import hashlib
import io
import operator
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


class _KeyUnpickler(pickle.Unpickler):
    values: Mapping[str, Any]

    def persistent_load(self, key: str) -> Any:
        return self.values[key]


class _KeyPickler(_Pickler):  # type: ignore[misc]
    key_of: Callable[[object], str | None]
    needs: dict[str, None]

    def persistent_id(self, part: object) -> str | None:
        if (key := self.key_of(part)) is not None:
            self.needs[key] = None
        return key

    def reducer_override(self, part: object) -> Any:
        # NumPy would unpickle a record as a copy that silently drops what is written to it.
        if isinstance(part, np.void):
            return operator.getitem, (np.array([part]), 0)
        return getattr(super(), "reducer_override", lambda _: NotImplemented)(part)


class Pickled(NamedTuple):
    """A pickle, and the keys of the shared objects that it refers to."""

    content: bytes
    needs: tuple[str, ...]

    def load(self, values: Mapping[str, Any]) -> Any:
        reader = _KeyUnpickler(io.BytesIO(self.content))
        reader.values = values
        return reader.load()


Payload = Pickled | NDArray[Any]


def serialise(value: object, key_of: Callable[[object], str | None]) -> Pickled:
    """Pickle `value`, leaving out each object that has a key."""
    content = io.BytesIO()
    writer = _KeyPickler(content, protocol=5)
    writer.key_of, writer.needs = key_of, {}
    writer.dump(value)
    return Pickled(content.getvalue(), tuple(writer.needs))


def deserialise(payload: Payload, values: Mapping[str, Any]) -> Any:
    """A pickle's value, or an array as kernels want it: writable, and aligned to a cache line."""
    if isinstance(payload, Pickled):
        return payload.load(values)
    array = aligned_zeros(payload.shape, payload.dtype)
    array[...] = payload
    return array


class ObjectStore:
    """The shared objects of one pool, on the caller's side. It copies no large array."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.payloads: dict[str, Payload] = {}
        self._keys: dict[int, tuple[str, object]] = {}

    def add(self, value: object) -> str:
        """Store `value` and each large array in it, and return its key."""
        if (key := self.key_of(value)) is not None:
            return key
        payload: Payload
        if isinstance(value, np.ndarray) and _is_large(value):
            payload, digest = value, hashlib.sha256(f"{value.dtype}{value.shape}".encode())
            digest.update(value.reshape(-1).view(np.uint8).data)
        else:
            payload = serialise(value, lambda p: self.add(p) if _is_large(p) else self.key_of(p))
            digest = hashlib.sha256(payload.content)
        key = digest.hexdigest()
        # The value is held, or another object could come to have its id.
        self.values[key], self.payloads[key], self._keys[id(value)] = value, payload, (key, value)
        return key

    def key_of(self, value: object) -> str | None:
        known = self._keys.get(id(value))
        return known and known[0]

    def with_dependencies(self, keys: Iterable[str]) -> tuple[str, ...]:
        """These keys and all that they need, each after its own needs."""
        found: dict[str, None] = {}
        for key in keys:
            if isinstance(payload := self.payloads[key], Pickled):
                found.update(dict.fromkeys(self.with_dependencies(payload.needs)))
            found[key] = None
        return tuple(found)


def _is_large(value: object) -> bool:
    if type(value) is not np.ndarray or value.nbytes < _LARGE_BYTES:
        return False
    return value.dtype.kind in "biuf" and value.itemsize <= 8 and value.flags.c_contiguous
