"""Text, JSON, XML and YAML files, read safely and with errors that name the place.

Readers ask for keys, tags and attributes in lower case, whatever case the file has.
"""

import json
import math
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from coterie._base import files, limits
from coterie._base.errors import InputError
from coterie._base.json_text import agreeing, parse_json
from coterie._base.messages import located, shown
from coterie._base.text import decoded
from coterie.formats.tables import TableStyle

MAX_YAML = 2**20
"""Characters. The parser is slow, and 20,000 class names take half of this."""
USE_COCO = "; most labelling tools can export COCO"
_FIRST_PIECE = 2**16
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*>")
_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]*encoding\s*=\s*["'](?!utf)([\w.-]+)""", re.IGNORECASE)


def read_text(path: Path, style: TableStyle) -> str:
    return _decoded(files.read_bytes(path), path, style.encoding)


def read_lines(path: Path, style: TableStyle) -> list[str]:
    """The lines that are not blank, stripped."""
    return list(filter(None, map(str.strip, read_text(path, style).splitlines())))


def read_json(path: Path, style: TableStyle) -> Any:
    return lowered(parse_json(read_text(path, style), str(path)))


def read_xml(path: Path, style: TableStyle, *, as_declared: bool = True) -> ElementTree.Element:
    # Decoding is done here, since the parser knows no East Asian encoding.
    content = files.read_bytes(path)
    declared = _DECLARED.match(content) if as_declared else None
    text = _decoded(content, path, declared[1].decode() if declared else style.encoding)
    if "<!ENTITY" in text or "<!ATTLIST" in text:
        raise InputError(f"{path}: XML that declares entities or defaults is not read")
    limits.check(text.count("<"), limits.MAX_VALUES, "tags", str(path))
    try:
        return _xml_root(_DECLARATION.sub(r"\1", text), str(path))
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path}: not valid XML: {error}") from error


def _xml_events(text: str) -> Iterator[Any]:
    parser: Any = ElementTree.XMLPullParser(("start", "end"))
    start = 0
    while start < len(text):
        # The pieces double, since the parser starts a cut comment afresh with each.
        parser.feed(text[start : (start := 2 * start + _FIRST_PIECE)])
        yield from parser.read_events()
    parser.close()
    yield from parser.read_events()


def _xml_root(text: str, place: str) -> ElementTree.Element:
    depth, last = 0, ElementTree.Element("")
    for event, element in _xml_events(text):
        depth, last = depth + (1 if event == "start" else -1), element
        limits.check_nesting(depth, place)
        if event == "end":
            element.tag = sys.intern(element.tag.lower())
            if element.keys():
                element.attrib = lowered(element.attrib)
    return last


class _ShallowLoader(yaml.BaseLoader):
    def __init__(self, text: str, place: str) -> None:
        super().__init__(text)
        self._place, self._depth = place, 0

    def get_event(self) -> Any:
        event = super().get_event()  # type: ignore[no-untyped-call]
        self._depth += isinstance(event, yaml.CollectionStartEvent)
        self._depth -= isinstance(event, yaml.CollectionEndEvent)
        limits.check_nesting(self._depth, self._place)
        return event

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            with located(self._place):
                agreeing(self.construct_pairs(node, deep))
        return mapping


def read_yaml(path: Path, style: TableStyle) -> Any:
    """Lists, mappings and text alone: no object is built, and ``no`` and ``007`` stay as typed."""
    if len(text := read_text(path, style)) > MAX_YAML:
        raise InputError(f"{path}: larger than the limit of {MAX_YAML // 2**20} MiB for YAML")
    try:
        return lowered(_ShallowLoader(text, str(path)).get_single_data())
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error


def _decoded(content: bytes, path: Path, encoding: str) -> str:
    limits.check_lines(content, str(path))
    return decoded(content, str(path), encoding)


def lowered(record: Any) -> Any:
    """A mapping with each key also in lower case. A key that already is so prevails."""
    if not isinstance(record, dict) or "".join(record).islower():
        return record
    return {key.lower(): value for key, value in record.items()} | record


def records(document: dict[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects in a JSON list, each with its place."""
    listed = document.get(key) or []
    if not isinstance(listed, list):
        raise InputError(f'expected "{key}" to be a list')
    for k, record in enumerate(listed):
        if not isinstance(record, dict):
            raise InputError(f"{key}[{k}]: expected an object, found {quoted(record)}")
        yield f"{key}[{k}]", lowered(record)


def field(place: str, record: dict[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(value := record.get(key), kind):
        found = quoted(value) if key in record else "none"
        raise InputError(f'{place}: expected a valid "{key}", found {found}')
    return value


def numbers(values: Any) -> list[float]:
    """A list of finite numbers, which may be text with either decimal mark; or else nothing."""
    if not isinstance(values, list):
        return []
    try:
        found = [float(v.replace(",", ".") if isinstance(v, str) else v) for v in values]
    except (ValueError, TypeError, OverflowError):
        return []
    return found if math.isfinite(sum(map(abs, found))) else []


def quoted(value: Any) -> str:
    """The start of a value, however deep or large it is."""
    return shown("".join(islice(json.JSONEncoder().iterencode(value), 80)))
