"""Prints the tables of the README.md beside it. Pin it to one core, as with ``taskset``."""

from pathlib import Path

from benchmarks.labeling import graphs, multi, networks, planar, qaplib
from benchmarks.solver.arguments import add_choice, data_parser


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--plot", type=Path, help="where to draw the planar-points experiment")
    add_choice(parser, "--only", ["planar", "graphs", "networks", "unrelated", "qaplib", "multi"])
    arguments = parser.parse_args()
    parts = {
        "planar": lambda: planar.report(arguments.plot),
        "graphs": graphs.report,
        "networks": lambda: networks.real(arguments.data),
        "unrelated": lambda: networks.unrelated(arguments.data),
        "qaplib": lambda: qaplib.report(arguments.data),
        "multi": lambda: multi.report(arguments.data),
    }
    for name in arguments.only:
        print(parts[name](), flush=True)


if __name__ == "__main__":
    main()
