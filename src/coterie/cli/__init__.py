"""The command line: the only code that prints or exits."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

__all__ = ["main"]

_OBJECTS_PER_COLLECTION = 50_000


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command and exit. Without `arguments`, the command is this process's own."""
    own_process = arguments is None
    if own_process:
        # Importing NumPy, Typer and Numba makes many objects and next to no garbage, so
        # collecting often during the imports, and again at exit, would only cost time.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
    from coterie.cli.app import run

    try:
        run(sys.argv[1:] if arguments is None else arguments)
    finally:
        if own_process:
            gc.freeze()
