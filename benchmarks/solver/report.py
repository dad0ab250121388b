"""Print the Markdown tables for a CSV file of runs, and draw its plot."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.solver import summary
from benchmarks.solver.markdown import table
from benchmarks.solver.records import Record, read_records
from benchmarks.solver.solvers import DEFAULT, LONG, PEERS, SOLVERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="the CSV file")
    parser.add_argument("--plot", type=Path, help="a PNG file to write")
    options = parser.parse_args()
    records = read_records(options.runs)
    print(report(records))
    if options.plot:
        from benchmarks.solver.plots import plot_runs

        plot_runs(summary.grouped(records), options.plot)


def report(records: list[Record]) -> str:
    runs = summary.grouped(records)
    with_total = runs | _total(runs)
    sections = [
        _by_solver("Instances reached: mean (range) over seeds", with_total, summary.reached),
        _seeds(runs),
        _by_solver("Median time to the best known value", runs, summary.median_time),
        _against_best_peer(runs),
        _by_solver("Mean share of the best known value", runs, summary.mean_share),
        _misses(records),
        _failures(records),
    ]
    return "\n".join(sections)


def _seeds(runs: summary.Runs) -> str:
    counts = {
        (name, family): len({record.seed for record in records})
        for family, by_solver in runs.items()
        for name, records in by_solver.items()
    }
    most = max(counts.values())
    fewer = defaultdict(list)
    for (name, family), count in counts.items():
        if count < most:
            fewer[f"only {count} for {name}"].append(family)
    notes = (f"; {who} ({', '.join(families)})" for who, families in fewer.items())
    return f"Seeds: {most}{''.join(notes)}.\n"


def _total(runs: summary.Runs) -> summary.Runs:
    """For the solvers that ran on every family. The networks have no peer, and stand apart."""
    families = [by_solver for family, by_solver in runs.items() if family != "network"]
    totals = {
        name: [record for family in families for record in family[name]]
        for name in SOLVERS
        if families and all(name in family for family in families)
    }
    return {"**all but network**": totals}


def _by_solver(title: str, runs: summary.Runs, cell: Callable[[list[Record]], str]) -> str:
    names = [name for name in SOLVERS if any(name in family for family in runs.values())]
    rows = (
        [family, *(cell(by_solver[name]) if name in by_solver else "-" for name in names)]
        for family, by_solver in runs.items()
    )
    return table(title, ["Family", *names], rows)


def _against_best_peer(runs: summary.Runs) -> str:
    rows = []
    for family, by_solver in runs.items():
        peers = [name for name in PEERS if name in by_solver]
        if peers and DEFAULT in by_solver:
            _, name = min((summary.standing(by_solver[name]), name) for name in peers)
            peer, ours = by_solver[name], by_solver[DEFAULT]
            bare = [replace(run, seconds=run.seconds - run.overhead) for run in ours]
            rows.append([family, name, summary.median_time(peer)])
            for timed in (bare, ours):
                rows[-1] += [summary.median_time(timed), summary.speed_up(peer, timed)]
    header = [
        "Family",
        "Best peer",
        "Its search",
        "Coterie's search",
        "Ratio",
        "Whole call",
        "Ratio",
    ]
    return table("Against the best peer", header, rows)


def _misses(records: list[Record]) -> str:
    tries = defaultdict(list)
    for record in records:
        if record.solver in (DEFAULT, LONG):
            tries[record.solver, record.family, record.instance].append(record)
    rows = [
        [*key, f"{runs[0].best:.12g}", ", ".join(map(_found, runs))]
        for key, runs in sorted(tries.items())
        if not all(record.reached for record in runs)
    ]
    header = ["Solver", "Family", "Instance", "Best known", "Found, by seed"]
    return table("Instances that Coterie missed", header, rows)


def _found(record: Record) -> str:
    note = "" if record.outcome in ("reached", "short") else f" ({record.outcome})"
    return f"{record.value:.12g}{note}"


def _failures(records: list[Record]) -> str:
    counts = Counter(
        (record.solver, record.outcome)
        for record in records
        if record.outcome not in ("reached", "short")
    )
    totals = Counter(record.solver for record in records)
    rows = ([*key, f"{count} / {totals[key[0]]}"] for key, count in sorted(counts.items()))
    return table("Runs without a valid answer in time", ["Solver", "Outcome", "Runs"], rows)


if __name__ == "__main__":
    main()
