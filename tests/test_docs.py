"""The manual's examples print what it says, its links lead somewhere, and it stays short.

Each page's blocks run in order, in an empty folder with a copy of examples/:

- ``python``: the lines that start with "# " are its output. A block that does not start with an
  import continues the one before.
- ``console``: commands after "$ ", each with its output, in which a line "..." stands for any.
- ``sh``: commands that must succeed.
- ``csv`` and ``json``: files that ``coterie solve`` must accept.
"""

import re
import runpy
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

from coterie.cli import main

ROOT = Path(__file__).resolve().parents[1]
MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
GENERATED = {"reference.md", "commands.md"}
MOST_WORDS = 16_000

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SET_UP = re.compile(r"python3 -m venv |pip install |pytest$|dask (scheduler|worker) ")
"""Commands that make the environment in which these tests already run."""


def text(page):
    return page.read_text(encoding="utf-8")


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def shell(request, capsys):
    def shell(line):
        for command in line.replace(".venv/bin/", "").split(" && "):
            if SET_UP.match(command):
                continue
            program, *arguments = shlex.split(command, comments=True)
            assert program == "coterie", f"no test runs: {command}"
            if "--scheduler" in arguments:
                address = request.getfixturevalue("cluster").scheduler.address
                arguments[arguments.index("--scheduler") + 1] = address
            with pytest.raises(SystemExit) as ending:
                main(arguments)
            assert ending.value.code == 0, command
        return capsys.readouterr().out

    return shell


def check_session(session, shell):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        printed, shown = (
            re.sub(r'(after|"seconds":) [\d.e-]+', r"\1", output)
            for output in (shell(command), shown)
        )
        pattern = r"(.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert re.fullmatch(pattern, printed), f"{command} printed:\n{printed}"


@pytest.mark.parametrize("page", [page for page in MANUAL if BLOCK.search(text(page))], ids=name)
def test_examples(page, shell, capsys, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, code in BLOCK.findall(text(page)):
        if language == "python":
            if code.startswith(("import ", "from ")):
                variables = {}
            exec(code, variables)
            assert capsys.readouterr().out.splitlines() == re.findall(r"(?m)^# (.*)", code), code
        elif language == "console":
            check_session(code, shell)
        elif language == "sh":
            for line in code.splitlines():
                shell(line)
        else:
            assert language in ("csv", "json"), f"no test runs:\n{code}"
            Path(f"shown.{language}").write_text(code, encoding="utf-8")
            shell(f"coterie solve shown.{language}")


def test_the_longer_example_beats_greedy(capsys):
    runpy.run_path(str(ROOT / "examples/varied_results.py"))
    values = dict(re.findall(r"(?m)^(Greedy MMR|Coterie) +(\S+)", capsys.readouterr().out))
    assert float(values["Coterie"]) > float(values["Greedy MMR"])


def test_the_reference_lists_every_public_name():
    packages = "coterie", "coterie.parts", "coterie.formats", "coterie.dimod"
    public = {f"{package}.{key}" for package in packages for key in import_module(package).__all__}
    assert set(re.findall(r"(?m)^::: (.*)", text(ROOT / "docs/reference.md"))) == public


def test_the_manual_is_short():
    words = {name(page): len(text(page).split()) for page in MANUAL if page.name not in GENERATED}
    assert sum(words.values()) <= MOST_WORDS, words


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", text(page)))
    slugs = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r"(?m)^::: (.*)", text(page)))


@pytest.mark.parametrize("page", [*MANUAL, *sorted(ROOT.glob("benchmarks/*/*.md"))], ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_pages_that_the_code_names_exist():
    code = "".join(
        text(path) for top in ("src", "benchmarks") for path in ROOT.glob(f"{top}/**/*.py")
    )
    pages = set(re.findall(r"\b(?:docs|benchmarks)/[\w/-]+\.md", code))
    assert {page for page in pages if not (ROOT / page).exists()} == set()
