"""Reading and writing whole files, with errors that name them."""

import gzip
import json
import os
import secrets
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from coterie.errors import InputError

MAX_BYTES = 2**31
"""The largest file that is read, after decompression."""

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK = 2**24


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The content of a plain or gzipped file."""
    too_large = f"{path}: larger than the limit of {MAX_BYTES // 2**30} GiB"
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise InputError(too_large)
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file
            chunks = []
            while chunk := stream.read(_CHUNK):
                chunks.append(chunk)
                if len(chunks) * _CHUNK > MAX_BYTES:
                    raise InputError(too_large)
            return b"".join(chunks)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is truncated or damaged") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error


def parse_json(content: bytes, place: str) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"{place}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON: {error}") from error


def check_writable(path: str, inputs: Iterable[str | Path]) -> None:
    """Refuse, before long work, an output that cannot be written or would replace an input."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path}: cannot write: it is a folder")
    if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise InputError(f"{path}: cannot write: its folder is missing or read-only")
    if target.exists() and any(target == Path(other).resolve() for other in inputs):
        raise InputError(f"{path}: cannot write: it is an input")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from error


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` in one step, so that a failure leaves the earlier file whole.

    A name that ends in ``.gz`` is compressed.
    """
    target = Path(path).resolve()
    if target.suffix.lower() == ".gz":
        content = gzip.compress(content, compresslevel=6, mtime=0)
    draft = target.parent / f".coterie-{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("xb") as file:
            try:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from error
