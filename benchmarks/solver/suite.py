"""The instances of ``problems/suite.csv`` and their best known values."""

import csv
import functools
from dataclasses import dataclass
from pathlib import Path

from coterie import Problem, formats

FAMILIES = (
    "clique",
    "independent-set",
    "edge-clique",
    "vertex-clique",
    "diversity",
    "qubo",
    "matching",
    "network",
)

_ROUNDED_FAMILIES = ("diversity", "matching")
_ROUNDING = 2e-6
"""Their published values were summed in lower precision, or from rounded costs."""


@dataclass(frozen=True)
class Instance:
    family: str
    path: Path
    format: str
    objective: float
    """The best known objective, in the file's own convention."""
    sign: int
    """-1 where the file is minimised."""

    @property
    def name(self) -> str:
        stem = self.path.name.removesuffix(".gz").removesuffix(".b")
        return stem.rpartition(".")[0]

    @property
    def best(self) -> float:
        """The best known value, to be maximised."""
        return self.sign * self.objective

    @property
    def target(self) -> float:
        """The least value that counts as the best known one."""
        return self.best - _ROUNDING * abs(self.best) * (self.family in _ROUNDED_FAMILIES)

    @functools.cached_property
    def problem(self) -> Problem:
        return formats.read_problem(
            self.path, self.format, minimise=self.sign < 0, maximise=self.sign > 0
        ).problem


def read_suite(data: Path, families: tuple[str, ...] | list[str] = FAMILIES) -> list[Instance]:
    folder = data / "problems"
    with (folder / "suite.csv").open(newline="") as file:
        return [
            Instance(
                row["family"],
                folder / row["file"],
                row["format"],
                float(row["best"]),
                -1 if row["sense"] == "min" else 1,
            )
            for row in csv.DictReader(file)
            if row["family"] in families
        ]


def spread(instances: list[Instance], count: int) -> list[Instance]:
    """Instances from the middle of `count` equal bands of file size."""
    ordered = sorted(instances, key=lambda instance: instance.path.stat().st_size)
    count = min(count, len(ordered))
    return [ordered[(2 * band + 1) * len(ordered) // (2 * count)] for band in range(count)]


def largest_of_each_family(instances: list[Instance]) -> list[Instance]:
    """By the size of the file."""
    ordered = sorted(instances, key=lambda instance: instance.path.stat().st_size)
    largest = {instance.family: instance for instance in ordered}
    return [largest[family] for family in FAMILIES if family in largest]
