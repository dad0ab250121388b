"""The large sparse graphs, through the command line."""

from benchmarks.solver.figures.command import solve_file
from benchmarks.solver.markdown import table
from benchmarks.solver.suite import Instance


def measure(suite: list[Instance]) -> str:
    rows = []
    for instance in suite:
        if instance.family == "network":
            best = f"{instance.objective:.15g}"
            for flags in (["--time-limit", "2", "--target", best], []):
                call = solve_file(instance.path, "--json", *flags)
                answer = call.answer
                found = [f"{answer['objective']:.15g} / {best}", answer["stop_reason"]]
                costs = [f"{answer['seconds']:.3f}", f"{call.seconds:.2f}", f"{call.megabytes:.0f}"]
                rows.append([instance.name, " ".join(flags) or "none", *found, *costs])
    header = ["Graph", "Flags", "Found / optimum", "Stop", "Search, s", "Process, s", "Peak, MB"]
    return table("`coterie solve FILE --json` on the networks", header, rows)
