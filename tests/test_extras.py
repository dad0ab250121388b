"""The base install needs none of the extras, and says how to get each."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from coterie._base import extras

ROOT = Path(__file__).parents[1]
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]

BASE_WORK = """
import sys
sys.modules["yaml"] = None  # Numba imports this one wherever it can.
import coterie, coterie.cli, coterie.formats
for command in (
    "solve examples/pairs.csv --items examples/people.csv --size 4 --top 2 --explain",
    "match examples/drawing.csv examples/measured.csv --tolerance 0.3",
):
    try:
        coterie.cli.main(command.split())
    except SystemExit as ending:
        assert ending.code == 0
for name in coterie.__all__:
    getattr(coterie, name)
print(*filter(sys.modules.get, sys.modules), file=sys.stderr)
"""


def test_solving_and_matching_import_no_extra():
    ran = subprocess.run([sys.executable, "-c", BASE_WORK], cwd=ROOT, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    imported = set(ran.stderr.decode().split())
    optional = {module for libraries in extras._LIBRARIES.values() for module in libraries}
    assert "numba" in imported
    assert not imported & (optional | {"dask", "networkx", "pandas", "supervision"})


@pytest.mark.parametrize("extra", ["vision", "deep", "cluster", "ply", "pcd"])
def test_the_install_command_names_what_the_extra_declares(extra, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=re.escape(sys.executable)) as refusal:
        extras.require(extra, "This")
    named = re.search(r"-m pip install (.*) \(", str(refusal.value))[1].split()
    declared = [re.search(r"([\w-]+)\]?>=", line) for line in DECLARED[extra]]
    assert named == [found[1] for found in declared if found]


def test_a_library_that_is_there_is_not_installed_again(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: name != "PIL")
    with pytest.raises(ImportError, match=r"-m pip install pillow \("):
        extras.require("vision", "This")
