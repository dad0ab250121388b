"""Eleven of 566 footballers under a salary cap and quotas, beside CP-SAT. One thread each."""

import csv
import json
import sys
import time
from pathlib import Path
from statistics import median

import coterie
from benchmarks.hard.figures.process import apart
from benchmarks.solver.figures.command import Call, launch, solve_file
from benchmarks.solver.markdown import duration, table

_REPEATS, _TOP = 5, 20
_LEAST = {"GK": 1, "DEF": 3, "MID": 2, "FWD": 1}
_MOST = {"GK": 1, "DEF": 5, "MID": 5, "FWD": 3}
_FLAGS = [
    *("--score=Points", "--size=11", "--budget=Salary<=70", "--quota=Club<=3"),
    *(f"--quota=Position:{position}>={least}" for position, least in _LEAST.items()),
    *(f"--quota=Position:{position}<={most}" for position, most in _MOST.items()),
    *("--threads=1", "--json"),
]


def measure(data: Path) -> str:
    path, script = data / "tables" / "players.csv", Path(__file__).with_name("lineup_cp_sat.py")
    turns = [
        (solve_file(path, *_FLAGS), launch(sys.executable, script, path, 1))
        for _ in range(1 + _REPEATS)
    ]
    ours, theirs = zip(*turns[1:], strict=True)
    call, top_seconds, top = apart(_calls, path)
    their_call = median(json.loads(run.output)[0]["seconds"] for run in theirs)
    their_top = json.loads(launch(sys.executable, script, path, _TOP).output)
    their_top_seconds = sum(answer["seconds"] for answer in their_top)
    rows = [
        ["Coterie", *_whole(ours[0].answer, ours), duration(call), duration(top_seconds)],
        ["CP-SAT", *_whole(their_top[0], theirs), *map(duration, (their_call, their_top_seconds))],
    ]
    header = ["Solver", "Points", "Status", "Whole process", "Peak, MB", "The call", f"Top {_TOP}"]
    agree = [value for value, _ in top] == [answer["objective"] for answer in their_top]
    return (
        f"{table(f'A lineup, median of {_REPEATS}', header, rows)}\n"
        f"Coterie's top {_TOP} are {len({lineup for _, lineup in top})} lineups, "
        f"and their points {'agree' if agree else 'DO NOT agree'} with CP-SAT's.\n"
    )


def _whole(answer: dict, runs: tuple[Call, ...]) -> list[str]:
    seconds, peak = median(run.seconds for run in runs), max(run.megabytes for run in runs)
    return [f"{answer['objective']:g}", answer["status"], duration(seconds), f"{peak:.0f}"]


def _calls(path: Path) -> tuple[float, float, list[tuple[float, frozenset]]]:
    """The seconds of `solve` and of `solve_distinct`, and the latter's values and lineups."""
    with path.open(encoding="utf-8", newline="") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    problem = coterie.Problem(
        list(map(float, columns["Points"])),
        size=11,
        budgets=[coterie.Budget(list(map(float, columns["Salary"])), at_most=70)],
        quotas=[
            coterie.Quota(columns["Position"], at_least=_LEAST, at_most=_MOST),
            coterie.Quota(columns["Club"], at_most=3),
        ],
    )
    times = []
    for _ in range(1 + _REPEATS):
        started = time.perf_counter()
        coterie.solve(problem, threads=1)
        times.append(time.perf_counter() - started)
    started = time.perf_counter()
    top = coterie.solve_distinct(problem, _TOP, threads=1)
    seconds = time.perf_counter() - started
    return (
        median(times[1:]),
        seconds,
        [(own.value, frozenset(own.selected.tolist())) for own in top],
    )
