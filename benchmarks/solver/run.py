"""Run solvers on the suite, strictly one at a time, and keep each run in a CSV file.

Runs that the file already holds are skipped, so an interrupted benchmark can be resumed.

Misses take nearly all of the time. So a peer, or the particle filter, that reaches no more than a
tenth of a large family with the first seed is spared the others there. The report says where.
"""

import itertools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks.solver.arguments import add_choice, data_parser
from benchmarks.solver.records import Record, read_records, write_records
from benchmarks.solver.solvers import DEFAULT, LONG, SOLVERS
from benchmarks.solver.suite import FAMILIES, Instance, read_suite
from benchmarks.solver.trial import Trial
from benchmarks.solver.worker import Worker

_SAVE_INTERVAL = 5.0
_LARGE_FAMILY = 8


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the CSV file")
    add_choice(parser, "--solvers", SOLVERS)
    add_choice(parser, "--families", FAMILIES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--again", action="store_true", help="replace runs that the file holds")
    parser.add_argument("--every-seed", action="store_true", help="spare no solver any seed")
    options = parser.parse_args()

    earlier = read_records(options.output) if options.output.exists() else []
    records = {record.key: record for record in earlier}
    stale = set(records) if options.again else set()

    def wanted(instance: Instance, name: str, seed: int) -> bool:
        key = instance.family, instance.name, name, seed
        if key in records:
            return key in stale
        if options.every_seed or seed == options.seeds[0] or name in (DEFAULT, LONG):
            return True
        return not _hopeless(records.values(), instance.family, name, options.seeds[0])

    instances = read_suite(options.data, options.families)
    saved = -_SAVE_INTERVAL
    try:
        for record in _runs(instances, options.solvers, options.seeds, wanted):
            records[record.key] = record
            print(*record.key, record.outcome, f"{record.seconds:.4f} s", file=sys.stderr)
            if time.monotonic() > saved + _SAVE_INTERVAL:
                write_records(options.output, list(records.values()))
                saved = time.monotonic()
    finally:
        write_records(options.output, list(records.values()))


def _hopeless(records: Iterable[Record], family: str, name: str, seed: int) -> bool:
    hits = [r.reached for r in records if (r.family, r.solver, r.seed) == (family, name, seed)]
    return len(hits) >= _LARGE_FAMILY and sum(hits) <= len(hits) / 10


def _runs(
    instances: list[Instance],
    names: list[str],
    seeds: list[int],
    wanted: Callable[[Instance, str, int], bool],
) -> Iterator[Record]:
    """Solvers take turns on each instance, so that a slow spell of the machine hits all alike."""
    workers = {name: Worker(SOLVERS[name].module) for name in names}
    try:
        for seed, instance in itertools.product(seeds, instances):
            family, trial = instance.family, None
            for name in names:
                solver = SOLVERS[name]
                if family in solver.settings and wanted(instance, name, seed):
                    trial = trial or Trial(instance, seed)
                    yield trial.run(name, workers[name], solver.settings[family], solver.limit)
    finally:
        for worker in workers.values():
            worker.close()


if __name__ == "__main__":
    main()
