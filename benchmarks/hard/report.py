"""Markdown tables from the CSV files of ``python -m benchmarks.hard``."""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.solver.markdown import duration, table
from benchmarks.solver.records import read_records

_LARGE = 10_000
_SUBSETS = {
    "All": lambda run: True,
    "Even rows": lambda run: run.row % 2 == 0,
    "Odd rows": lambda run: run.row % 2 == 1,
    f"Over {_LARGE:,} vertices": lambda run: (
        run.family == "sparse-independent-set" and run.items > _LARGE
    ),
}
_LEGEND = """\
A cell gives the mean gap to the best known value, and the runs that reached it. A run with no valid
answer has a gap of 100%. Rows are counted from 0 within each family of `suite.csv`.
"""


@dataclass(frozen=True)
class Run:
    family: str
    instance: str
    solver: str
    seed: int
    row: int
    items: int
    limit: float
    outcome: str
    """One of: reached, short, infeasible, no answer, crashed."""
    value: float
    best: float
    gap: float
    """In percent; 0 within the rounding of `best`, and negative for a better value."""
    seconds: float

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.family, self.instance, self.solver, self.seed


def report(runs: list[Run]) -> str:
    tables = (_family(own) for own in _grouped(runs, "family").values())
    return "\n".join([_LEGEND, *tables])


def _family(runs: list[Run]) -> str:
    subsets = {name: within for name, within in _SUBSETS.items() if any(map(within, runs))}
    rows = []
    for solver, own in _grouped(runs, "solver").items():
        gaps = [_cell(list(filter(within, own))) for within in subsets.values()]
        times = [run.seconds for run in own if run.outcome in ("reached", "short")]
        spent = [duration(fmean(times)), duration(max(times))] if times else ["-", "-"]
        rows.append([solver, *gaps, len(own) - len(times), *spent])
    header = ["Solver", *subsets, "No answer", "Mean time", "Longest"]
    return table(f"{runs[0].family}, {runs[0].limit:g} s", header, rows)


def _cell(runs: list[Run]) -> str:
    reached = sum(run.outcome == "reached" for run in runs)
    return f"{fmean(run.gap for run in runs):.3f}%, {reached} of {len(runs)}" if runs else "-"


def _grouped(runs: list[Run], field: str) -> dict[str, list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(getattr(run, field), []).append(run)
    return groups


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="of a repeated run, the last counts")
    runs = {run.key: run for path in parser.parse_args().files for run in read_records(path, Run)}
    print(report(list(runs.values())), end="")


if __name__ == "__main__":
    main()
