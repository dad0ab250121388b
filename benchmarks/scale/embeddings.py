"""Choosing among embeddings, beside greedy. Each case has a process, so its peak is its own."""

import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

import coterie
from benchmarks.scale.data import KINDS, embeddings, greedy
from benchmarks.solver.figures.command import solve_file
from benchmarks.solver.markdown import table

_SIZE = 50
_HEADER = ["Coterie", "Greedy", "Bound", "Coterie, s", "CPU, s", "Greedy, s", "Peak, MB"]


class Case(NamedTuple):
    kind: str
    count: int
    scale: float
    relevance: bool = False
    iterations: int | None = None


def balanced() -> str:
    rows = [[kind, *_apart(Case(kind, 1_000_000, -1))] for kind in KINDS]
    return table("The 50 most balanced of 1,000,000", ["Rows", *_HEADER], rows)


def growth() -> str:
    rows = [
        [f"{count:,}", *_apart(Case("normal", count, -1, iterations=135_000))]
        for count in (100_000, 300_000, 1_000_000)
    ]
    return table("Growth, at 135,000 moves", ["Items", *_HEADER], rows)


def others() -> str:
    rows = [["coherent", kind, *_apart(Case(kind, 100_000, 1))] for kind in ("unit", "cone")]
    rows += [
        ["relevant and varied", kind, *_apart(Case(kind, 100_000, -0.05, relevance=True))]
        for kind in ("unit", "cone")
    ]
    return table("Other objectives: 50 of 100,000", ["Objective", "Rows", *_HEADER], rows)


def command() -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.npz"
        rows, groups = embeddings("normal", 1_000_000)
        np.savez(path, features=rows, groups=groups)
        call = solve_file(path, "--scale", "-1", "--size", str(_SIZE), "--json")
    return (
        f"`coterie solve` on the normal million reaches {call.answer['objective']:.3f} "
        f"in {call.seconds:.1f} s and {call.megabytes:.0f} MB, for the whole process.\n"
    )


def _apart(case: Case) -> list[str]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, case).result()


def _measure(case: Case) -> list[str]:
    coterie.solve(coterie.Problem.from_features(embeddings("unit", 5000)[0], size=2), iterations=9)
    rows, groups = embeddings(case.kind, case.count)
    scores = rows @ rows[0] if case.relevance else None
    began, cpu = time.perf_counter(), time.process_time()
    problem = coterie.Problem.from_features(
        rows, scores=scores, scale=case.scale, groups=groups, size=_SIZE
    )
    result = coterie.solve(problem, iterations=case.iterations)
    seconds = [time.perf_counter() - began, time.process_time() - cpu]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6

    began = time.perf_counter()
    rival = greedy(rows, groups, _SIZE, case.scale, scores)
    seconds.append(time.perf_counter() - began)
    values = [_objective(rows, groups, scores, case.scale, x) for x in (result.selected, rival)]
    return [
        *(f"{value:.3f}" for value in (*values, result.bound)),
        *(f"{each:.1f}" for each in seconds),
        f"{peak:.0f}",
    ]


def _objective(rows, groups, scores, scale: float, selected) -> float:
    """Both answers are checked and summed here, without Coterie."""
    assert len(set(groups[selected])) == len(selected) == _SIZE
    chosen = rows[selected].astype(float)
    own = 0.0 if scores is None else scores[selected].sum(dtype=float)
    return own + scale * np.triu(chosen @ chosen.T, 1).sum()
