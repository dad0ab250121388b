"""Running tasks on a caller's `concurrent.futures.Executor`, which may span many machines."""

from coterie._runtime.executors import checked_executor
from coterie._runtime.pool import Pool, Ticket

__all__ = ["Pool", "Ticket", "checked_executor"]
