"""What differs between executors."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from coterie._base.errors import Argument, ClusterError, InputError

Reply = TypeVar("Reply")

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


def is_dask(executor: Executor) -> bool:
    return isinstance(
        executor, getattr(sys.modules.get("distributed.cfexecutor"), "ClientExecutor", ())
    )


def slots(executor: Executor) -> int:
    """How many tasks the executor can run at once just now, or a guess."""
    if is_dask(executor):
        return int(sum(_connected_client(executor).nthreads().values()))
    return int(getattr(executor, "_max_workers", _UNKNOWN_SLOTS))


def submit(
    executor: Executor, function: Callable[[Any], Reply], argument: object, worker: str | None
) -> Future[Reply]:
    """Dask runs the call on `worker`, if one is named and has not left. Others choose freely."""
    if not is_dask(executor):
        return executor.submit(function, argument)
    _connected_client(executor)
    # Dask would hash the argument to reuse an earlier reply, and advise against its size.
    options: dict[str, Any] = {"pure": False}
    if worker:
        options.update(workers=[worker], allow_other_workers=True)
    with sys.modules["dask"].config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
        return executor.submit(function, argument, **options)


def _connected_client(executor: Any) -> Any:
    if executor._client.status != "running":
        raise ConnectionError("the Dask client has no connection to its scheduler")
    return executor._client
