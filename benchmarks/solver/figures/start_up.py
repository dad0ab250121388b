"""The whole command on a small file: as it usually runs, and the very first time."""

import statistics
import tempfile

from benchmarks.solver.figures.command import solve_file
from benchmarks.solver.markdown import table
from benchmarks.solver.suite import Instance

_REPEATS = 5


def measure(suite: list[Instance]) -> str:
    cliques = (instance for instance in suite if instance.family == "clique")
    small = min(cliques, key=lambda instance: instance.path.stat().st_size)
    solve_file(small.path)
    warm = [solve_file(small.path).seconds for _ in range(_REPEATS)]
    with tempfile.TemporaryDirectory() as empty:
        first = solve_file(small.path, NUMBA_CACHE_DIR=empty)
    usual = statistics.median(warm)
    rows = [
        [f"Whole process, median of {_REPEATS}", f"{usual:.2f} s"],
        [f"Whole process, slowest of {_REPEATS}", f"{max(warm):.2f} s"],
        ["Whole process, with an empty cache of compiled code", f"{first.seconds:.1f} s"],
        ["Of which compiling", f"{first.seconds - usual:.1f} s"],
        ["What that first run says", " ".join(first.messages.split()) or "nothing"],
    ]
    return table(f"`coterie solve {small.path.name}`", ["Figure", "Measured"], rows)
