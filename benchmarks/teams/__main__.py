"""``python -m benchmarks.teams DATA`` prints the tables of the README beside this file."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.teams import methods, tables
from benchmarks.teams.cases import FAMILIES, Case, instances


def family_rows(data: Path, family: str, seconds: float) -> None:
    print(f"\n| {family} | Half | Coterie | By default | Descent | CP-SAT |\n|{'---|' * 6}")
    runs = [(methods.ours, seconds), (methods.ours, None)]
    runs += [(methods.descent, seconds), (methods.cp_sat, seconds)]
    halves = {"tuned on": [], "held out": []}
    for number, (name, best, case) in enumerate(instances(data, family)):
        found = [method(case, limit) for method, limit in runs]
        gaps = [np.nan if x is None else 100 * (1 - case.value(x) / best) for x in found]
        halves[half := list(halves)[number % 2]].append(gaps)
        print(_row(name, half, gaps), flush=True)
    for half, gaps in halves.items():
        print(_row("**Mean**", half, np.mean(gaps, axis=0)))


def _row(name: str, half: str, gaps: list[float]) -> str:
    return f"| {name} | {half} | " + " ".join("- |" if np.isnan(g) else f"{g:.2f} |" for g in gaps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--only", choices=[*FAMILIES, "tables"])
    arguments = parser.parse_args()
    methods.ours(Case(np.ones((4, 4)), np.full((2, 2), 2)), None)  # Compile.
    for family in FAMILIES:
        if arguments.only in (None, family):
            family_rows(arguments.data, family, arguments.seconds)
    if arguments.only in (None, "tables"):
        print("\n| Table | Seconds | MB | Counts | Means | Dealt: counts | means |")
        print(f"|{'---|' * 7}", *tables.rows(arguments.data), sep="\n")


if __name__ == "__main__":
    main()
