"""How long the command takes to refuse a file that is past a limit, under a cap on its memory."""

import os
import resource
import subprocess
import sys
from pathlib import Path

from benchmarks.limits.excess import BOMB, BULK, CLAIMS, Excess
from benchmarks.solver.markdown import table

CAP = 2**30
"""Bytes of address space."""

# Each thread of a linear algebra library reserves address space that it never uses.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_COMMAND = """
import atexit, runpy, re, pathlib
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]))
runpy.run_module("coterie", run_name="__main__")
"""
"""Unlike the peak that a parent is told, this one leaves out the parent's own."""


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def report(folder: Path) -> str:
    rows = [_row(excess, folder) for excess in [*CLAIMS, *BULK, BOMB]]
    header = ["File", "Refused by name and limit", "Processor seconds", "Peak MB"]
    return table("Refusals", header, rows)


def _row(excess: Excess, folder: Path) -> list[str]:
    command = [sys.executable, "-c", _COMMAND, *excess.write(folder)]
    before = os.times()
    ran = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, preexec_fn=cap_memory, capture_output=True, text=True
    )
    busy = sum(os.times()[2:4]) - sum(before[2:4])
    named = excess.name in ran.stderr and f"limit of {excess.limit}" in ran.stderr
    verdict = "yes" if ran.returncode == 2 and named else f"NO: {ran.stderr.strip()[-200:]}"
    return [excess.what, verdict, f"{busy:.1f}", f"{int(ran.stdout) / 1000:.0f}"]
