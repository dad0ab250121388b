"""The examples in the docs print what the docs say."""

import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from coterie.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
SESSIONS = [
    pytest.param(command, shown, id=page.name)
    for page, text in PAGES.items()
    for command, shown in re.findall(
        r"(?:\$ |/bin/)coterie ([^\n]*)\n(?:```\n\n```text\n)?((?:Objective|Matched).*?)```",
        text,
        re.DOTALL,
    )
]
EXAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page, text in PAGES.items()
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", code, re.MULTILINE)


@pytest.mark.parametrize(("command", "shown"), SESSIONS)
def test_command(command, shown, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(SystemExit) as ending:
        main(shlex.split(command))
    printed = capsys.readouterr().out
    assert ending.value.code == 0
    assert re.sub(r"after \S+ s", "", printed) == re.sub(r"after \S+ s", "", shown)


def test_the_reference_lists_every_public_name():
    packages = "coterie", "coterie.parts", "coterie.formats", "coterie.dimod"
    public = {
        f"{package}.{name}" for package in packages for name in import_module(package).__all__
    }
    assert set(re.findall(r"(?m)^::: (.*)", PAGES[ROOT / "docs/reference.md"])) == public


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
