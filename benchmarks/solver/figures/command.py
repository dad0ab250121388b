"""``coterie`` as its users run it: the installed command, in a fresh process."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

# A child's peak memory starts from its parent's, so a parent that holds nothing launches it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - started
with open(sys.argv[1], "w") as file:
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=file)
sys.exit(status)
"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Call(NamedTuple):
    output: str
    messages: str
    seconds: float
    megabytes: float
    """Peak resident memory, in millions of bytes."""

    @property
    def answer(self) -> dict[str, Any]:
        return json.loads(self.output)


def solve_file(path: Path, *flags: str, **environment: str) -> Call:
    return run("solve", path, *flags, **environment)


def run(*arguments: object, **environment: str) -> Call:
    return launch(Path(sysconfig.get_path("scripts")) / "coterie", *arguments, **environment)


def launch(*command: object, **environment: str) -> Call:
    with tempfile.NamedTemporaryFile("r") as usage:
        done = subprocess.run(
            [sys.executable, "-c", _LAUNCHER, usage.name, *map(str, command)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr}")
        seconds, peak = map(float, usage.read().split())
    return Call(done.stdout, done.stderr, seconds, peak * _RSS_UNIT / 1e6)
