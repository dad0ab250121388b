"""Tasks for worker processes, which cannot import the test modules."""

import os
import signal
from dataclasses import dataclass

import numpy as np

from coterie._base.errors import Argument
from coterie._base.warnings import warn


@dataclass
class Lookup:
    table: np.ndarray

    def __call__(self, index):
        return float(self.table[index]), os.getpid()


def warn_and_invert(number):
    warn(Argument("seed"), f": task {number}")
    return 12 // number


def square_or_die(task):
    """Kill this worker, the first time that any is given a path."""
    number, path = task
    if path and not path.exists():
        path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number**2
