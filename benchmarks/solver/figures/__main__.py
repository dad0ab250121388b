"""Print a Markdown table for each of the figures that the suite does not give."""

from benchmarks.solver.arguments import add_choice, data_parser
from benchmarks.solver.figures import limits, networks, small_calls, start_up, threads
from benchmarks.solver.suite import read_suite

# Start-up is first, so that its warm runs fill Numba's cache for the others.
_FIGURES = {
    "start-up": start_up.measure,
    "small-calls": small_calls.measure,
    "threads": threads.measure,
    "limits": limits.measure,
    "networks": networks.measure,
}


def main() -> None:
    parser = data_parser(__doc__)
    add_choice(parser, "--only", _FIGURES)
    options = parser.parse_args()
    suite = read_suite(options.data)
    for name in options.only:
        print(_FIGURES[name](suite), flush=True)


if __name__ == "__main__":
    main()
