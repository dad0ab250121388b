"""What runs in a worker process: it caches the shared objects that it is sent, and runs tasks."""

from __future__ import annotations

import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from coterie._base.errors import CoterieWarning
from coterie._base.warnings import collected
from coterie._runtime.serialisation import Payload, Pickled, deserialise, serialise

IDLE_SECONDS = 120.0
"""An object that no task has used for this long is dropped. No executor says when a job is over."""

SPARE_BYTES = 2**30
"""The most that is cached beyond what a task needs. The least recently used objects go first."""


@dataclass(frozen=True)
class Request:
    """One task. Not a tuple, which Dask would search for references to its own tasks."""

    version: str
    work: str
    task: Pickled | None
    """None to deliver the `payloads` and run nothing."""
    needs: tuple[str, ...]
    payloads: Mapping[str, Payload] = field(default_factory=dict)

    def carrying(self, payloads: Mapping[str, Payload], *, run: bool) -> Request:
        return replace(self, payloads=payloads, task=self.task if run else None)


@dataclass(frozen=True)
class Missing:
    """The reply of a worker that has yet to be sent some shared objects."""

    worker: str
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Reply:
    """What a task returned or raised. What the executor itself raises is a `ClusterError`."""

    value: Pickled | None
    error: Exception | None
    warnings: list[CoterieWarning]


@dataclass
class _Entry:
    payload: Payload | None
    """None once it has been turned into `value`."""
    size: int
    used: float
    value: Any = None


_cache: dict[str, _Entry] = {}
_lock = threading.Lock()
_sweeper: threading.Timer | None = None


def version() -> str:
    return str(sys.modules["coterie"].__version__)


def handle(request: Request) -> Reply | Missing | None:
    if request.version != version():
        raise ImportError(f"a worker has Coterie {version()}, and this machine {request.version}")
    with _lock:
        for key, payload in request.payloads.items():
            size = len(payload.content) if isinstance(payload, Pickled) else payload.nbytes
            _cache.setdefault(key, _Entry(payload, size, time.monotonic()))
        _sweep_later()
        if request.task is None:
            return None
        if absent := tuple(key for key in request.needs if key not in _cache):
            return Missing(_address(), absent)
        values = _fetch(request.needs)
    keys = {id(value): key for key, value in values.items()}
    with collected(withhold=True) as warnings:
        try:
            outcome = values[request.work](request.task.load(values))
            return Reply(serialise(outcome, lambda part: keys.get(id(part))), None, warnings)
        except Exception as error:
            error.add_note("On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
            return Reply(None, error, warnings)


def _fetch(keys: tuple[str, ...]) -> dict[str, Any]:
    """The cached objects with these keys. Others are evicted to make room."""
    values: dict[str, Any] = {}
    for key in keys:
        entry = _cache[key] = _cache.pop(key)
        if entry.payload is not None:
            entry.value, entry.payload = deserialise(entry.payload, values), None
        entry.used, values[key] = time.monotonic(), entry.value
    spare = 0
    for key in reversed([key for key in _cache if key not in values]):
        if (spare := spare + _cache[key].size) > SPARE_BYTES and _cache[key].payload is None:
            del _cache[key]
    return values


def _sweep_later() -> None:
    global _sweeper
    if _cache and not (_sweeper and _sweeper.is_alive()):
        _sweeper = threading.Timer(IDLE_SECONDS / 2, _sweep)
        _sweeper.daemon = True
        _sweeper.start()


def _sweep() -> None:
    global _sweeper
    with _lock:
        for key in [key for key in _cache if time.monotonic() - _cache[key].used > IDLE_SECONDS]:
            del _cache[key]
        _sweeper = None
        _sweep_later()


def _address() -> str:
    """Dask's address for this worker, or else any name that no other process has."""
    try:
        return str(sys.modules["distributed"].get_worker().address)
    except (KeyError, ValueError):
        return f"{socket.gethostname()}/{os.getpid()}"
