"""Model files. What loads must also detect."""

import io
import json
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from coterie.parts import PartDetector
from fuzz.cases import Case

_FIRST = Path(__file__).parents[1] / "tests/parts/stored/version-1-hog.model"
_STORED = _FIRST.with_name("version-2-hog.model")
_PHOTO = np.random.default_rng(0).integers(0, 256, (40, 56, 3), np.uint8)

with zipfile.ZipFile(_STORED) as _archive:
    _MEMBERS = {name: _archive.read(name) for name in _archive.namelist()}
with np.load(_STORED) as _arrays:
    _SMALL = {key: a for key, a in _arrays.items() if a.dtype.kind != "U" and 0 < a.size <= 8}
    _HEADER = str(_arrays["header"])


def _detect(path: Path) -> None:
    found = PartDetector.load(path, threads=1).detect(_PHOTO, threshold=0)
    assert all(np.isfinite(column).all() for column in (found.boxes, found.scores, found.parts))


def _detect_with(path: Path, members: dict[str, bytes]) -> None:
    """Members are zipped after the change, which a checksum would else turn away."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, member in (_MEMBERS | members).items():
            archive.writestr(name, member)
    _detect(path)


def _npy(array: object) -> bytes:
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def _member(path: Path, name: str) -> None:
    _detect_with(path, {name: path.read_bytes()})


def _header(path: Path) -> None:
    _detect_with(path, {"header.npy": _npy(path.read_bytes().decode("latin-1"))})


def _values(path: Path) -> None:
    """The small arrays as a line of JSON each, where a changed digit is a changed number."""
    members = {}
    for (key, sound), line in zip(_SMALL.items(), path.read_bytes().split(b"\n"), strict=False):
        with suppress(ValueError, TypeError, OverflowError, RecursionError, RuntimeWarning):
            members[f"{key}.npy"] = _npy(np.array(json.loads(line), sound.dtype))
    _detect_with(path, members)


_LINES = "\n".join(json.dumps(array.astype(float).round(3).tolist()) for array in _SMALL.values())
MODELS = [
    Case("whole.model", _FIRST.read_bytes(), _detect),
    Case("header.model", _HEADER.encode(), _header),
    Case("values.model", _LINES.encode(), _values),
    *(
        Case("member.model", _MEMBERS[name], partial(_member, name=name))
        for name in ("span.npy", "0/rests.npy", "0/size.npy", "head/cover.npy", "0/springs.npy")
    ),
]
