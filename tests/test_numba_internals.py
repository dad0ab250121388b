"""The private parts of Numba that `coterie._jit.compiler` relies on.

If this fails under a new Numba, adapt that module before raising the cap in pyproject.toml.
"""

import inspect
import re
from pathlib import Path

import numba
import pytest
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler import Compiler
from numba.core.dispatcher import Dispatcher

import coterie


@pytest.mark.parametrize(
    ("owner", "method", "parameters"),
    [
        (FunctionCache, "load_overload", 2),
        (FunctionCache, "save_overload", 2),
        (FunctionCache, "_index_key", 2),
        (FunctionCache, "flush", 0),
        (JITCodeLibrary, "_optimize_functions", 1),
        (JITCodeLibrary, "_optimize_final_module", 0),
        (JITCPUCodegen, "_function_pass_manager", 1),
        (Compiler, "compile_extra", 1),
        (Dispatcher, "get_call_template", 2),
    ],
)
def test_the_methods_that_are_overridden_or_called(owner, method, parameters):
    assert len(inspect.signature(getattr(owner, method)).parameters) == 1 + parameters


def test_the_attributes_that_are_read_or_set():
    cache = FunctionCache(one)
    assert {"_cache_file", "_impl", "_py_func"} <= vars(cache).keys()
    assert "_cache" in vars(numba.njit(one))
    assert numba.njit(_nrt=False, no_cfunc_wrapper=True)(one)() == 1


def test_only_the_jit_package_imports_numba():
    package = Path(coterie.__file__).parent
    importing = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if re.search(r"(?m)^\s*(from|import) (numba|llvmlite)", path.read_text(encoding="utf-8"))
    }
    assert importing == {"_jit/compiler.py", "_jit/simd.py"}


def one():
    return 1
