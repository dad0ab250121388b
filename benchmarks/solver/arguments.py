"""Command-line arguments that the scripts share."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=_data_folder, help="the folder that holds problems/suite.csv")
    return parser


def add_choice(parser: argparse.ArgumentParser, flag: str, choices: Iterable[str]) -> None:
    """A flag that picks some of `choices`; without it, all are picked."""
    names = list(choices)
    parser.add_argument(
        flag, nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names)
    )


def _data_folder(text: str) -> Path:
    if not (Path(text) / "problems" / "suite.csv").is_file():
        raise argparse.ArgumentTypeError(f"{text} holds no problems/suite.csv")
    return Path(text)
