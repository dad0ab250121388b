"""Trouble with the folder of compiled kernels costs time, and never the answer."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")

SCRIPT = """\
from coterie._jit import announcing_compilation, kernel
@kernel
def times(x): return {factor} * x
import resource, signal, sys
exec(sys.argv[1])
with announcing_compilation():
    print(times(7))
"""
# There is room for the cache's index, but not for the machine code.
FULL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500))"
KILL = f"{FULL_DISK}; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)"


@pytest.fixture
def call(tmp_path):
    def call(factor, fault=""):
        (tmp_path / "script.py").write_text(SCRIPT.format(factor=factor))
        own = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home")}
        return subprocess.run(
            [sys.executable, "script.py", fault],
            cwd=tmp_path,
            env=os.environ | own | {"NUMBA_CACHE_DIR": ""},
            capture_output=True,
            text=True,
        )

    return call


def test_a_full_disk_is_explained(call):
    ran = call(2, FULL_DISK)
    assert (ran.returncode, ran.stdout) == (0, "14\n")
    assert "File too large" in ran.stderr
    assert "NUMBA_CACHE_DIR" in ran.stderr


def test_a_kill_after_an_upgrade_does_not_bring_back_the_old_code(call):
    assert call(2).stdout == "14\n"
    assert call(30, KILL).returncode == -signal.SIGXFSZ
    assert call(30).stdout == "210\n"


def test_having_no_writable_folder_is_explained(call, tmp_path):
    # Files in the folders' places stop even root, whom permissions do not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    ran = call(2)
    assert (ran.returncode, ran.stdout) == (0, "14\n")
    assert "NUMBA_CACHE_DIR" in ran.stderr
    assert "only once" not in ran.stderr


def test_a_cache_that_names_a_class_of_an_earlier_release_is_replaced(tmp_path):
    def call(name):
        (tmp_path / "script.py").write_text(
            "from typing import NamedTuple\n"
            "from coterie._jit import kernel\n"
            "@kernel\n"
            "def first(pair): return pair.a\n"
            f"class {name}(NamedTuple):\n"
            "    a: int\n"
            "    b: float\n"
            f"print(first({name}(7, 0.5)))\n"
        )
        command, own = [sys.executable, "-c", "import script"], {"NUMBA_CACHE_DIR": "cache"}
        return subprocess.run(command, cwd=tmp_path, env=os.environ | own, capture_output=True)

    assert [call(name).stdout for name in ("Old", "Renamed")] == [b"7\n"] * 2
