"""How kernels are compiled, cached and loaded."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and so counts no references to its arrays.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. The machine code is kept on disk where possible."""
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable.
        compiled.enable_caching()
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into its callers; a real call would copy every array of every tuple."""
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, _: object) -> None:
        if not _Notice.said:
            _Notice.said = True
            logging.getLogger("coterie").warning(
                "Compiling the search for this machine. It takes about 20 seconds, once."
            )

    def on_end(self, _: object) -> None:
        pass


_loading = threading.Lock()


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Log a warning if kernels called inside have to be compiled, not just loaded."""
    with _loading, event.install_listener("numba:compile", _Notice()):
        yield
