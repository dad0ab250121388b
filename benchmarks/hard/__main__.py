"""Run solvers on the hard instances, one at a time, and keep each run in a CSV file.

Runs that the file already holds are skipped, so an interrupted benchmark can be resumed.
"""

import itertools
import sys
from pathlib import Path

from benchmarks.hard.families import FAMILIES
from benchmarks.hard.report import Run, report
from benchmarks.hard.run import family_runs
from benchmarks.solver.arguments import add_choice, data_parser
from benchmarks.solver.records import read_records, write_records


def main() -> None:
    parser = data_parser(__doc__, "hard")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the CSV file")
    add_choice(parser, "--families", FAMILIES)
    add_choice(parser, "--solvers", {name: 0 for own in FAMILIES.values() for name in own.solvers})
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--limit", type=float, help="seconds, instead of each family's own")
    parser.add_argument("--again", action="store_true", help="replace runs that the file holds")
    options = parser.parse_args()

    earlier = read_records(options.output, Run) if options.output.exists() else []
    runs = {run.key: run for run in earlier}
    for seed, family in itertools.product(options.seeds, options.families):
        names = [name for name in FAMILIES[family].solvers if name in options.solvers]
        limit = float(options.limit or FAMILIES[family].limit)
        done = {run.key for run in earlier if run.limit == limit and not options.again}
        for run in family_runs(options.data, family, names, seed, limit, done):
            runs[run.key] = run
            write_records(options.output, list(runs.values()), Run)
            print(*run.key, run.outcome, f"{run.gap:.3f}%", f"{run.seconds:.2f} s", file=sys.stderr)
    print(report(list(runs.values())), end="")


if __name__ == "__main__":
    main()
