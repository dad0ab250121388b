"""Calls from several threads or processes give the answers that they give alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_threads_and_forked_and_spawned_processes(creature_detector):
    creature_detector.save("model")
    # A process of its own, so that the threads race to import and to load the kernels.
    script = Path(__file__).with_name("together.py")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
