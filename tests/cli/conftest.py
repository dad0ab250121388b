import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from coterie.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder that holds a copy of the examples."""
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [
            line
            for line in err.splitlines()
            if not re.search("Compiling|should take about|: \\d+ of \\d+$", line)
        ]
        return SimpleNamespace(code=ending.value.code, out=out, errors=lines, err=err)

    return run


@pytest.fixture
def answer(run):
    def answer(*arguments):
        ran = run("solve", *arguments, "--json")
        assert (ran.code, ran.errors) == (0, [])
        return json.loads(ran.out)

    return answer
