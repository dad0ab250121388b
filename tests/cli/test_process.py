"""What only a real process shows: imports, signals, terminals and pipes."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import coterie

COMMAND = [sys.executable, "-m", "coterie"]
SOLVE = [*COMMAND, "solve", "examples/pairs.csv"]

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, pipes and terminals")


def test_version(run):
    assert run("--version").out == f"coterie {coterie.__version__}\n"


@pytest.mark.parametrize("arguments", [[], ["--help"], ["solve", "--help"]])
def test_help_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "coterie", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "Usage: coterie" in ran.stdout
    assert "typer" in imported
    assert not imported & {"numba", "scipy", "rich"}


@posix
def test_a_terminal_shows_progress_and_ctrl_c_prints_the_best_answer():
    matrix = np.random.default_rng(0).normal(size=(400, 400))
    np.save("hard.npy", matrix + matrix.T)
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "solve", "hard.npy", "--time-limit", "120", "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        # Background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while shown.count(b"best so far") < 2:
                assert select.select([screen], [], [], 100)[0], shown
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            found = json.loads(process.communicate(timeout=10)[0])
        finally:
            process.kill()
            os.close(screen)
    assert (process.returncode, found["stop_reason"]) == (0, "interrupted")
    chosen = np.ix_(found["selected"], found["selected"])
    assert found["objective"] == pytest.approx(2 * matrix[chosen].sum())
    assert found["objective"] > 0


@posix
def test_a_closed_pipe_is_no_crash():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run(SOLVE, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert ran.returncode == 1
    assert "Error" not in ran.stderr


def test_names_survive_a_narrow_encoding():
    Path("a.csv").write_text("Zoë,Bo,1\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([*COMMAND, "solve", "a.csv"], capture_output=True, env=environment)
    assert (ran.returncode, ran.stdout.splitlines()[2]) == (0, rb"  Zo\xeb")
    assert b"best so far" not in ran.stderr
