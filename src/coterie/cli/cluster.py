"""The ``--scheduler`` flag."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


def cluster(address: str | None) -> AbstractContextManager[Executor | None]:
    """The executor at `address`. Without one nothing is imported, so commands start no later."""
    if address is None:
        return nullcontext()
    from coterie._runtime import connect

    return connect(address)
