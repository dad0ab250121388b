"""What runs in a worker process: it keeps the parcels that it is sent, and does tasks with them."""

import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from coterie._runtime.parcels import Goods, Parcel, unwrap, wrap

IDLE_SECONDS = 120.0
"""A parcel that no task has used for this long is dropped. No executor says when a job is over."""

SPARE_BYTES = 2**30
"""Past this, the parcels that were used longest ago make room for a new task's."""


@dataclass(frozen=True)
class Order:
    """One task. Not a tuple, which Dask would search for references to its own tasks."""

    version: str
    work: str
    task: Parcel
    needs: tuple[str, ...]
    enclosed: Mapping[str, Goods]


@dataclass(frozen=True)
class Lacking:
    """The reply of a worker that has yet to be sent some parcels."""

    worker: str
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Failure:
    """What a task raised. It is returned, to tell it from a failure of the executor."""

    error: Exception


@dataclass
class _Kept:
    goods: Goods | None
    """None once it has been opened."""
    size: int
    used: float
    value: Any = None


_shelf: dict[str, _Kept] = {}
_lock = threading.RLock()
_sweeper: threading.Timer | None = None


def version() -> str:
    return str(sys.modules["coterie"].__version__)


def receive(parcels: Mapping[str, Goods]) -> None:
    with _lock:
        for key, goods in parcels.items():
            size = len(goods.content) if isinstance(goods, Parcel) else goods.nbytes
            _shelf.setdefault(key, _Kept(goods, size, time.monotonic()))
        _sweep_later()


def fulfil(order: Order) -> Parcel | Lacking | Failure:
    if order.version != version():
        raise ImportError(f"a worker has Coterie {version()}, and this machine {order.version}")
    with _lock:
        receive(order.enclosed)
        if absent := tuple(key for key in order.needs if key not in _shelf):
            return Lacking(_address(), absent)
        values = _take(order.needs)
    keys = {id(value): key for key, value in values.items()}
    try:
        outcome = values[order.work](order.task.open(values))
        return wrap(outcome, lambda part: keys.get(id(part)))
    except Exception as error:
        error.add_note("On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return Failure(error)


def _take(keys: tuple[str, ...]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key in keys:
        kept = _shelf[key] = _shelf.pop(key)
        if kept.goods is not None:
            kept.value, kept.goods = unwrap(kept.goods, values), None
        kept.used, values[key] = time.monotonic(), kept.value
    spare = 0
    for key in reversed([key for key in _shelf if key not in values]):
        if (spare := spare + _shelf[key].size) > SPARE_BYTES and _shelf[key].goods is None:
            del _shelf[key]
    return values


def _sweep_later() -> None:
    global _sweeper
    if _shelf and not (_sweeper and _sweeper.is_alive()):
        _sweeper = threading.Timer(IDLE_SECONDS / 2, _sweep)
        _sweeper.daemon = True
        _sweeper.start()


def _sweep() -> None:
    global _sweeper
    with _lock:
        for key in [key for key in _shelf if time.monotonic() - _shelf[key].used > IDLE_SECONDS]:
            del _shelf[key]
        _sweeper = None
        _sweep_later()


def _address() -> str:
    """Dask's address for this worker, or else any name that no other process has."""
    try:
        return str(sys.modules["distributed"].get_worker().address)
    except (KeyError, ValueError):
        return f"{socket.gethostname()}/{os.getpid()}"
