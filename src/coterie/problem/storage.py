"""The JSON problem file, which holds weights, rules and names. docs/formats.md describes it."""

import json
import os
from typing import Any

import numpy as np

from coterie._base import arguments, files, limits
from coterie._base.errors import InputError
from coterie._base.json_text import check_json, parse_json
from coterie._base.messages import located
from coterie._base.text import decoded
from coterie.problem import stored_arrays
from coterie.problem.distances import Distances
from coterie.problem.diversity import Cover, Spread
from coterie.problem.features import FeaturePairs
from coterie.problem.names import Names, checked_names
from coterie.problem.objective import Objective
from coterie.problem.repeats import first_mentions, pair_keys
from coterie.problem.rules import STORED_KEYS, Rules
from coterie.problem.weights import PairObjective

FORMAT = "coterie-problem"
VERSION = 2
"""Version 2 added budgets, quotas, requirements, spreads and covers, and changed nothing else."""

_KEYS = {
    "format",
    "version",
    "items",
    "names",
    "scores",
    "pairs",
    "features",
    "spread",
    "cover",
    *STORED_KEYS,
}


def save(path: str | os.PathLike[str], objective: Objective, rules: Rules, names: Names) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "items": rules.count,
        "names": None if names == range(rules.count) else [_stored(name) for name in names],
        **objective.stored(str(path)),
        **rules.stored(),
    }
    pieces = []
    for key, value in document.items():
        text = value if isinstance(value, bytes) else json.dumps(value).encode()
        pieces += [b",\n", f' "{key}": '.encode(), text]
    content = b"".join([b"{\n", *pieces[1:], b"\n}\n"])
    # What could not be opened again must not be written.
    limits.check(len(content), files.MAX_BYTES, "bytes", str(path))
    check_json(content.decode(), str(path))
    files.write_bytes(path, content)


def parse(content: bytes, place: str, encoding: str = "UTF-8") -> tuple[Objective, Rules, Names]:
    """The parts of a problem, from the content of the file `place`."""
    document = parse_json(decoded(content, place, encoding), place)
    with located(place):
        return _parts(document)


def _parts(document: Any) -> tuple[Objective, Rules, Names]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'expected a problem file, which has "format": "{FORMAT}"')
    arguments.check_version(document.get("version"), VERSION)
    arguments.check_keys(document, _KEYS, "the file")
    given = {key: value for key, value in document.items() if value is not None}
    count = arguments.whole_number(given.get("items"), "items")
    arguments.check_item_count(count, "items")

    rules = Rules.loaded(given, count)
    names = [_restored(name) for name in _list(given, "names")] if "names" in given else None
    return _objective(given, count), rules, checked_names(names, count)


def _objective(given: dict[str, Any], count: int) -> Objective:
    scores = arguments.item_scores(given.get("scores", np.zeros(count)), count, "scores")
    kinds = [key for key in ("features", "spread", "cover") if key in given]
    for key in kinds:
        others = [
            *kinds,
            *(k for k in ("pairs", "compatible") if given.get(k) or k in given.keys() - {"pairs"}),
        ]
        others += ["scores"] * (key == "spread" and "scores" in given)
        for other in sorted(set(others) - {key}):
            raise InputError(f'{key}: expected no "{other}" beside it')
    if "spread" in given:
        return Spread(Distances.loaded(given["spread"], count, "spread"))
    if "cover" in given:
        distances = Distances.loaded(given["cover"], count, "cover", "demand")
        return Cover.checked(distances, given["cover"]["demand"], scores)
    if "features" in given:
        rows = stored_arrays.decoded(given["features"], count, "features", ("scale",))
        features = FeaturePairs.checked(rows, given["features"]["scale"])
        return PairObjective.from_features(scores, features)
    pairs = _list(given, "pairs")
    for k, pair in enumerate(pairs):
        if not isinstance(pair, list) or len(pair) != 3:
            raise InputError(f"pairs[{k}]: expected [item, item, weight], found {pair!r}")
    ends = arguments.index_pairs([pair[:2] for pair in pairs], count, "pairs")
    values = arguments.item_scores([pair[2] for pair in pairs], len(pairs), "pairs")

    def disagreement(early: int, late: int) -> str:
        return (
            f"pairs[{late}]: this pair has weight {values[late]:.16g} here "
            f"but {values[early]:.16g} in pairs[{early}]"
        )

    kept = first_mentions(pair_keys(*ends.T), values, disagreement)
    return PairObjective.from_edges(scores, ends[kept, 0], ends[kept, 1], values[kept])


def _list(given: dict[str, Any], key: str) -> list[Any]:
    value = given.get(key, [])
    if not isinstance(value, list):
        raise InputError(f"{key}: expected a list, found {value!r}")
    return value


def _stored(name: Any) -> Any:
    if isinstance(name, tuple):
        return [_stored(part) for part in name]
    name = name.item() if isinstance(name, np.generic) else name
    if not (isinstance(name, str | int) or (isinstance(name, float) and np.isfinite(name))):
        raise InputError(f"names: only text, numbers and tuples of them are saved, found {name!r}")
    return name


def _restored(name: Any) -> Any:
    """What `_stored` refuses is refused here too, so that whatever opens can be saved."""
    return tuple(map(_restored, name)) if isinstance(name, list) else _stored(name)
