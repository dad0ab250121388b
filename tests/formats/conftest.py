import sys
from pathlib import Path

import pytest

from coterie.formats import read_problem

# The fuzzer and the benchmarks are not installed, so they are imported from the root.
sys.path.insert(0, str(Path(__file__).parents[2]))


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file under a short relative name, which messages then start with."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def read(write):
    def read(file, content, format=None, **options):
        return read_problem(write(file, content), format, **options)

    return read


@pytest.fixture
def describe():
    """The nonzero item scores and pair weights of a problem, and its forbidden pairs, by name."""

    def describe(source):
        problem, names = source.problem, source.problem.names
        scores = [problem.value([item], by="index") for item in range(len(problem))]
        found = {name: score for name, score in zip(names, scores, strict=True) if score}
        for j in range(len(problem)):
            for i in range(j):
                pair = tuple(sorted([names[i], names[j]]))
                if any("size" not in broken for broken in problem.violations([i, j], by="index")):
                    found[pair] = "conflict"
                elif weight := problem.value([i, j], by="index") - scores[i] - scores[j]:
                    found[pair] = weight
        return found

    return describe
