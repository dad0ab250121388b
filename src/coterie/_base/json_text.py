"""JSON, measured against the limits before any of it is built."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from coterie._base import limits
from coterie._base.errors import InputError

_BLOCK = 2**22
_NO_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1


def parse_json(text: str, place: str) -> Any:
    check_json(text, place)
    try:
        return json.loads(text, object_pairs_hook=agreeing)
    except json.JSONDecodeError as error:
        raise InputError(f"{place}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except ValueError as error:
        raise InputError(f"{place}: not valid JSON: {error}") from error


def check_json(text: str, place: str) -> None:
    if len(text) > limits.MAX_VALUES:
        commas = sum(limits.commonest(block, b",") for block in _blocks(text))
        limits.check(commas + 1, limits.MAX_VALUES, "values", place)
    if "\\" in text:
        text = text.replace("\\\\", "").replace('\\"', "")
    depth, in_string = 0, False
    for block in _blocks(text):
        if len(marks := np.frombuffer(block.translate(None, _NO_STRUCTURE), np.uint8)):
            quoted = np.logical_xor.accumulate(marks == ord('"')) ^ in_string
            depths = (_STEPS[marks] * ~quoted).cumsum(dtype=np.int32) + depth
            limits.check_nesting(int(depths.max()), place)
            depth, in_string = int(depths[-1]), bool(quoted[-1])


def _blocks(text: str) -> Iterator[bytes]:
    for start in range(0, len(text), _BLOCK):
        yield text[start : start + _BLOCK].encode("ascii", "ignore")


def agreeing(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object from its keys and values. A key may be repeated only with the same value."""
    if len(found := dict(pairs)) < len(pairs):
        for key, value in pairs:
            if value is not found[key] and value != found[key]:
                raise InputError(f'the key "{key[:40]}" is given twice, with different values')
    return found
