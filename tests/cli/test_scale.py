import socket

import numpy as np
import pytest

from coterie import Problem, solve
from coterie._runtime import executors


@pytest.fixture
def problem():
    rows, groups = np.random.default_rng(0).normal(size=(4200, 8)), np.arange(4200) % 40
    np.save("rows.npy", rows)
    np.savez("all.npz", features=rows, groups=groups)
    return Problem.from_features(rows, scale=-1, groups=groups, size=6)


def test_embeddings_from_an_archive_a_table_and_a_saved_problem(problem, answer, folder):
    (folder / "items.csv").write_text(
        "id,group\n" + "".join(f"{k},{k % 40}\n" for k in range(4200))
    )
    expected, flags = solve(problem, iterations=5000), ["--scale", -1, "--size", 6]
    for arguments in (
        ["all.npz", *flags, "--save", "saved.json"],
        ["rows.npy", *flags, "--items", "items.csv"],
        ["saved.json"],
    ):
        found = answer(*arguments, "--iterations", 5000)
        assert found["selected"] == expected.selected.tolist()
        assert found["objective"] == pytest.approx(expected.value)


def test_a_scheduler_gives_the_same_answer(problem, answer, cluster, monkeypatch):
    sent, submit = [], executors.submit
    monkeypatch.setattr(executors, "submit", lambda *order: sent.append(1) or submit(*order))
    flags = ["--scale", -1, "--size", 6, "--iterations", 5000]
    found = answer("all.npz", *flags, "--scheduler", cluster.scheduler.address)
    assert sent
    assert found["selected"] == solve(problem, iterations=5000).selected.tolist()


def test_an_unreachable_scheduler_gets_one_line(run, monkeypatch):
    monkeypatch.setattr("coterie.cli.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        ran = run("solve", "examples/pairs.csv", "--scheduler", address)
    assert (ran.code, ran.out, len(ran.errors)) == (2, "", 1)
    assert f"cannot reach a Dask scheduler at {address}" in ran.errors[0]


def test_the_example_beats_greedy(folder):
    exec((folder / "examples" / "varied_results.py").read_text(), names := {})
    greedy = names["greedy_mmr"](
        *(names[k] for k in ("rows", "sources", "relevance", "REDUNDANCY"))
    )
    assert names["result"].value > names["problem"].value(greedy)
