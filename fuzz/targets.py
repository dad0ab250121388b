"""Related readers, in groups that are fuzzed together."""

from importlib import import_module

from fuzz.cases import Case

TARGETS = {
    "lines": "problems",
    "tables": "problems",
    "arrays": "problems",
    "annotations": "annotations",
    "models": "models",
}
"""The module of each. It is imported late, so that the fuzzer can instrument what it imports."""


def cases(target: str) -> list[Case]:
    return getattr(import_module(f"fuzz.{TARGETS[target]}"), target.upper())
