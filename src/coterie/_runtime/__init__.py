"""Running tasks on a caller's `concurrent.futures.Executor`, which may span many machines."""

from coterie._runtime.crew import Crew, Ticket
from coterie._runtime.executors import checked_executor, connect

__all__ = ["Crew", "Ticket", "checked_executor", "connect"]
