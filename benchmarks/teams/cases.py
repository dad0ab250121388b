"""The grouping and clique partitioning instances of ``hard/suite.csv``, and their judge."""

import csv
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.solver.task import Floats, Indices

FAMILIES = "grouping", "clique-partition"


class Case(NamedTuple):
    weights: Floats
    sizes: Indices | None
    """Each team's least and greatest size. None if the number of teams is free."""

    def value(self, labels: Indices) -> float:
        if self.sizes is not None:
            counts = np.bincount(labels, minlength=len(self.sizes))
            if ((counts < self.sizes[:, 0]) | (counts > self.sizes[:, 1])).any():
                raise ValueError(f"the sizes {counts} are not allowed")
        return float(self.weights[labels[:, None] == labels].sum() / 2)


def instances(data: Path, family: str) -> Iterator[tuple[str, float, Case]]:
    """Each name, best known value and case, with its items shuffled."""
    with (data / "hard" / "suite.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["family"] == family]
    for row in rows:
        path = data / "hard" / row["file"]
        weights, sizes = read(gzip.decompress(path.read_bytes()).decode(), row["format"])
        order = np.random.default_rng(0).permutation(len(weights))
        case = Case(weights[np.ix_(order, order)], sizes)
        yield path.name.removesuffix(".txt.gz"), float(row["best"]), case


def read(text: str, format: str) -> Case:
    words = text.split()
    upper, sizes = np.zeros((int(words[0]),) * 2), None
    if format == "cplib":
        upper[np.triu_indices(len(upper), 1)] = np.array(words[1:], float)
    else:
        end = 3 + 2 * int(words[1])
        sizes = np.array(words[3:end], int).reshape(-1, 2)
        first, second, values = np.array(words[end:], float).reshape(-1, 3).T
        upper[first.astype(int), second.astype(int)] = values
    return Case(upper + upper.T, sizes)
