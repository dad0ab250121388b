"""What a set of runs adds up to."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable

from benchmarks.solver.markdown import duration, rounded
from benchmarks.solver.records import Record

Runs = dict[str, dict[str, list[Record]]]
"""By family, then by solver."""


def grouped(records: Iterable[Record]) -> Runs:
    runs: Runs = defaultdict(lambda: defaultdict(list))
    for record in records:
        runs[record.family][record.solver].append(record)
    return {family: dict(by_solver) for family, by_solver in runs.items()}


def reached(records: list[Record]) -> str:
    """Instances reached out of those tried: the mean over seeds, and the range if there is one."""
    by_family: dict[str, Counter[int]] = defaultdict(Counter)
    for record in records:
        by_family[record.family][record.seed] += record.reached
    # A family that was run with fewer seeds stands in with its mean for the others.
    totals = [
        sum(counts.get(seed, statistics.fmean(counts.values())) for counts in by_family.values())
        for seed in {record.seed for record in records}
    ]
    least, most = min(totals), max(totals)
    tried = len({(record.family, record.instance) for record in records})
    if least == most:
        return f"{least:.4g} / {tried}"
    return f"{statistics.fmean(totals):.1f} ({least:.4g}-{most:.4g}) / {tried}"


def median_seconds(records: list[Record]) -> float:
    """Infinite where half of the runs or more missed."""
    return statistics.median(record.time_to_best for record in records)


def median_time(records: list[Record]) -> str:
    sign = "> " if math.isinf(median_seconds(records)) else ""
    return sign + duration(_censored_median(records))


def mean_share(records: list[Record]) -> str:
    """Rounded down, so that 100% is shown only where it is true to within the values' rounding."""
    share = statistics.fmean(1.0 if record.reached else record.share for record in records)
    return f"{math.floor(10_000 * share + 1e-9) / 100:.2f}%"


def standing(records: list[Record]) -> tuple[float, float, float]:
    """A sort key that puts the best solver first: by median time, runs reached, then value."""
    hits = statistics.fmean(record.reached for record in records)
    return median_seconds(records), -hits, -statistics.fmean(record.share for record in records)


def speed_up(peer: list[Record], ours: list[Record]) -> str:
    """The ratio of median times. It is only a bound where a median is a miss."""
    theirs, mine = median_seconds(peer), median_seconds(ours)
    if math.isinf(theirs) and math.isinf(mine):
        return "unknown"
    sign = "> " if math.isinf(theirs) else "< " if math.isinf(mine) else ""
    return sign + rounded(_censored_median(peer) / _censored_median(ours))


def _censored_median(records: list[Record]) -> float:
    """With misses at the limit. An even count may put the median halfway between a hit and one."""
    return statistics.median(min(record.time_to_best, record.limit) for record in records)
