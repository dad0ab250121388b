"""Print a Markdown table for each of the figures that the hard instances do not give."""

from benchmarks.hard.figures import diversity, lineup, small_calls, sparse_growth
from benchmarks.solver.arguments import data_parser

_PARTS = {
    "sparse": sparse_growth.measure,
    "small-calls": small_calls.measure,
    "lineup": lineup.measure,
    "utterances": diversity.utterances,
    "million-rows": diversity.million_rows,
}


def main() -> None:
    parser = data_parser(__doc__, "hard")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(_PARTS)}; by default all")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or _PARTS:
        print(_PARTS[name](options.data), flush=True)


if __name__ == "__main__":
    main()
