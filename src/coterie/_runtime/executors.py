"""What differs between executors, and connecting to Dask."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from coterie._base import extras
from coterie._base.errors import Argument, ClusterError, InputError

Reply = TypeVar("Reply")

CONNECT_SECONDS = 3
WORKER_SECONDS = 5
_UNKNOWN_SLOTS = 8


def checked_executor(executor: Any) -> Executor | None:
    """An `executor` argument. A Dask client stands for its own executor."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    if executor is None or (hasattr(executor, "submit") and not isinstance(executor, type)):
        return executor
    wanted = "a concurrent.futures.Executor or a Dask client"
    hint = "; distributed.Client(address) makes one" if isinstance(executor, str) else ""
    raise InputError(Argument("executor"), f": expected {wanted}, found {executor!r}{hint}")


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    """The executor of the Dask scheduler at `address`."""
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


@contextmanager
def blamed() -> Iterator[None]:
    """Turn whatever an executor raises into a `ClusterError`."""
    try:
        yield
    except (ClusterError, MemoryError):
        raise
    except CancelledError as error:
        raise ClusterError("the executor was shut down, or lost its scheduler") from error
    except Exception as error:
        reason = str(error) or type(error).__name__
        raise ClusterError(f"the executor failed: {reason}") from error


def slots(executor: Executor) -> int:
    """How many tasks the executor can run at once just now, or a guess."""
    if (client := _dask_client(executor)) is None:
        return int(getattr(executor, "_max_workers", _UNKNOWN_SLOTS))
    return int(sum(client.nthreads().values()))


def submit(executor: Executor, function: Callable[[Any], Reply], argument: object) -> Future[Reply]:
    if _dask_client(executor) is None:
        return executor.submit(function, argument)
    # Dask would hash the argument to reuse an earlier reply, and advise against its size.
    with sys.modules["dask"].config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
        return executor.submit(function, argument, pure=False)  # type: ignore[call-arg]


def run_on(executor: Executor, worker: str, function: Callable[[Any], None], value: object) -> bool:
    """Call `function` on one named worker, if the executor has a way to. Say whether it had."""
    if (client := _dask_client(executor)) is None:
        return False
    with suppress(OSError):  # A worker that has died needs nothing.
        client.run(function, value, workers=[worker], on_error="ignore")
    return True


def _dask_client(executor: Executor) -> Any:
    kind = getattr(sys.modules.get("distributed.cfexecutor"), "ClientExecutor", ())
    if not isinstance(executor, kind):
        return None
    client = getattr(executor, "_client", None)
    if client is not None and client.status != "running":
        raise ConnectionError("the Dask client has no connection to its scheduler")
    return client
