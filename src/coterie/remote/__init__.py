"""Running tasks on a caller's `concurrent.futures.Executor`, which may span many machines."""

from coterie.remote.crew import Crew, Ticket
from coterie.remote.executors import checked_executor, connect

__all__ = ["Crew", "Ticket", "checked_executor", "connect"]
