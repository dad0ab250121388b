"""Write reference.md from the code: ``python docs/reference.py``. A test keeps the two alike."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from typer.main import get_command

from coterie.cli.app import app

PAGE = Path(__file__).with_suffix(".md")
_INTRODUCTION = """\
# Reference

Every public name and every flag. Programs that use only these keep working in later releases; all
other modules and names are internal. `help(name)` describes each argument, and the guides explain
them: [select](select.md), [match](match.md), [label](labeling.md) and [detect](detect.md).
The promise also covers what the guides say of `len`, indexing, `--json` keys and exit codes. It
does not cover the wording of messages, or which of several good answers a seed gives.

`coterie --version` and `coterie.__version__` give the version. `python docs/reference.py` writes
this page.
"""


def page() -> str:
    return "\n".join([_INTRODUCTION, *_modules(), *_commands()])


def _modules() -> Iterator[str]:
    for name in "coterie", "coterie.parts", "coterie.formats", "coterie.dimod":
        module = import_module(name)
        yield f"## `{name}`\n\n| Name | What it is |\n|---|---|"
        for public in module.__all__:
            yield from _rows(public, getattr(module, public))
        yield ""


def _rows(name: str, value: Any) -> Iterator[str]:
    if not inspect.isclass(value):
        yield _row(name + _arguments(value), value)
        return
    is_error = issubclass(value, Exception)
    yield _row(name if is_error else name + _arguments(value), value)
    for keys, text in _attributes(value):
        yield f"| {', '.join(f'`{name}.{key}`' for key in keys)} | {_first_paragraph(text)} |"
    for key, member in vars(value).items():
        if isinstance(member, property) and key[0] != "_":
            yield _row(f"{name}.{key}", member)
        elif inspect.isfunction(getattr(member, "__func__", member)) and key[0] != "_":
            yield _row(f"{name}.{key}{_arguments(getattr(value, key))}", getattr(value, key))


def _attributes(kind: type) -> Iterator[tuple[list[str], str]]:
    """The names and the text of each entry under "Attributes" in its docstring."""
    section = inspect.getdoc(kind).partition("Attributes\n----------\n")[2].split("\n\n")[0]
    for keys, text in re.findall(r"(?m)^(\w.*)\n((?: +.*\n?)+)", section):
        yield keys.split(", "), text


def _arguments(function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    shown = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature([p for p in shown if p.name[0] != "_"]))


def _row(name: str, value: Any) -> str:
    return f"| `{name}` | {_first_paragraph(inspect.getdoc(value))} |"


def _first_paragraph(text: str | None) -> str:
    return " ".join((text or "").split("\n\n")[0].split()).replace("|", "\\|")


def _commands() -> Iterator[str]:
    for name, command in get_command(app).commands.items():
        yield f"## `coterie {name}`\n\n{_first_paragraph(command.help)}\n"
        yield "| Argument or flag | Meaning |\n|---|---|"
        for parameter in command.params:
            flags = [", ".join(parameter.opts)] if parameter.opts[0].startswith("-") else []
            usage = " ".join(filter(None, [*flags, parameter.metavar]))
            yield f"| `{usage}` | {_first_paragraph(parameter.help)} |"
        yield ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
