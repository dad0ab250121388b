"""Prints the tables of the README.md beside it, on Linux. It makes its own files."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.limits import growth, refusals
from benchmarks.solver.arguments import add_choice


def main() -> None:
    parts = {"refusals": refusals.report, "growth": growth.report}
    parser = ArgumentParser(description=__doc__)
    add_choice(parser, "--only", list(parts))
    for name in parser.parse_args().only:
        with TemporaryDirectory() as folder:
            print(parts[name](Path(folder)), flush=True)


if __name__ == "__main__":
    main()
