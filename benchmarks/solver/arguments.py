"""Command-line arguments that the scripts share."""

import argparse
from collections.abc import Iterable
from pathlib import Path


def data_parser(description: str | None, suite: str = "problems") -> argparse.ArgumentParser:
    def data_folder(text: str) -> Path:
        if not (Path(text) / suite / "suite.csv").is_file():
            raise argparse.ArgumentTypeError(f"{text} holds no {suite}/suite.csv")
        return Path(text)

    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=data_folder, help=f"the folder that holds {suite}/suite.csv")
    return parser


def add_choice(parser: argparse.ArgumentParser, flag: str, choices: Iterable[str]) -> None:
    """A flag that picks some of `choices`; without it, all are picked."""
    names = list(choices)
    parser.add_argument(
        flag, nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names)
    )
