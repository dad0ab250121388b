"""The ``--scheduler`` flag: connecting to a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from coterie._base import extras
from coterie._base.errors import ClusterError, InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor

CONNECT_SECONDS = 3
WORKER_SECONDS = 5


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask scheduler at `address`, or None without an address."""
    if address is None:
        yield None
        return
    extras.require("cluster", "--scheduler")
    host, _, port = address.rpartition("://")[2].rpartition(":")
    if not (host and port.isascii() and port.isdecimal() and len(port) < 6 and int(port) < 2**16):
        raise InputError(f'--scheduler: expected an address as tcp://HOST:PORT, found "{address}"')
    with _client(address) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise ClusterError(
                f'the scheduler at {address} has no workers; "dask worker {address}" starts one'
            ) from error
        yield client.get_executor()


def _client(address: str) -> Any:
    import asyncio

    from distributed import Client

    try:
        # A client would wait for ever on a port that is open but silent.
        if (kind := asyncio.run(asyncio.wait_for(_kind(address), CONNECT_SECONDS))) == "Scheduler":
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler: {error}") from error
    except Exception as error:  # Whatever else listens at an address can cause any error.
        raise ClusterError(
            f"cannot reach a Dask scheduler at {address} within {CONNECT_SECONDS} s; "
            'check the address, and that "dask scheduler" is running there'
        ) from error
    raise ClusterError(f"expected a Dask scheduler at {address}, found a {kind}")


async def _kind(address: str) -> Any:
    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        return (await peer.identity())["type"]
