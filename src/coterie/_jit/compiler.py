"""How kernels are compiled, cached and loaded.

Without these overrides of Numba's private parts, compiling took 62% longer (helpers optimised on
their own) and 11% longer (helpers compiled again for each constant), and loading took most of a
second more.
"""

import contextlib
import functools
import hashlib
import logging
import sys
from collections.abc import Callable, Iterator
from inspect import ismodule
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import Linkage
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral

from coterie._base import clock
from coterie._base.warnings import warn

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and so counts no references to its arrays.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, quicker to load, and aware that kernels span several files."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # The inherited method first imports all that Numba can compile, SciPy included, which
        # takes most of a second. Finished code that allocates nothing needs none of it.
        key = self._index_key(signature, context.codegen())
        try:
            # Numba writes its index before the code, and reuses file names. After a kill, a full
            # disk or a race, the index may lead to other code, so each file repeats its key.
            if (stored := self._cache_file.load(key)) and stored[0] == key:
                return self._impl.rebuild(context, stored[1])
        except (OSError, AttributeError, ImportError, TypeError):
            # An earlier release's index names classes that are gone, and must not be read again.
            with contextlib.suppress(OSError):
                self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._impl.check_cachable(compiled):
            key = self._index_key(signature, compiled.codegen)
            try:
                self._impl.locator.ensure_cache_path()
                self._cache_file.save(key, (key, self._impl.reduce(compiled)))
            except OSError as error:
                _warn_of_no_cache(str(error.strerror))

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        digest = _source_digest(self._py_func.__module__)
        return super()._index_key(signature, codegen), digest, numba.__version__


@functools.cache
def _warn_of_no_cache(cause: str) -> None:
    warn(
        f"The compiled code cannot be kept ({cause}), so every run will compile it. "
        "Set NUMBA_CACHE_DIR to a folder of your own."
    )


@functools.cache
def _source_digest(module: str) -> str:
    """Stands for a module of kernels, and all of Coterie's modules that it takes anything from."""
    found = [module]
    for name in found:
        for value in vars(sys.modules[name]).values():
            source = getattr(value, "__name__" if ismodule(value) else "__module__", None)
            if isinstance(source, str) and source.startswith("coterie.") and source not in found:
                found.append(source)
    paths = sorted(Path(str(sys.modules[name].__file__)) for name in found)
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. The machine code is kept on disk where possible."""
    compiled = numba.njit(**_OPTIONS)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:  # No folder is writable.
        _Notice.kept = False
    return cast(Function, compiled)


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, which is optimised and turned into machine code only within its kernel.

    Numba would do both for every helper, and again for each of its callers, five levels deep.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.available_externally


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def inline(function: Function) -> Function:
    """Compile a helper into its callers; a real call would copy every array of every tuple."""
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    helper = numba.njit(pipeline_class=_HelperCompiler, **options)(function)
    # Numba would compile it again for each constant argument. Inlining folds constants anyway.
    template = helper.get_call_template
    helper.get_call_template = lambda kinds, named: template(tuple(map(unliteral, kinds)), named)
    return cast(Function, helper)


class _Notice(event.Listener):  # type: ignore[misc]
    said, kept = False, True

    def on_start(self, _: object) -> None:
        if not _Notice.said:
            _Notice.said = True
            logging.getLogger("coterie").warning(
                "Compiling this method for your machine. This takes up to about 20 seconds"
                + (", only once." if self.kept else ".")
            )
            if not self.kept:
                _warn_of_no_cache("the install and the home folder are read-only")

    def on_end(self, _: object) -> None:
        pass


@contextlib.contextmanager
def announcing_compilation() -> Iterator[None]:
    """Stop the clock, and log a notice if kernels called inside have to be compiled."""
    with clock.paused(), event.install_listener("numba:compile", _Notice()):
        yield


def loader(function: Function) -> Function:
    """Mark a function that runs kernels on tiny inputs, so that they are compiled or loaded.

    It runs once for any arguments, and its time counts against no limit.
    """
    return cast(Function, functools.cache(announcing_compilation()(function)))
