"""Reading and writing whole files, with errors that name them."""

import gzip
import io
import os
import secrets
import stat
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coterie._base.errors import InputError

MAX_BYTES = 2**31
"""The largest file that is read, after decompression."""
MAX_GROWTH = 100
"""How many times its own size a gzip file may give, once that is more than `_FREELY_UNPACKED`."""

_FREELY_UNPACKED = 2**28
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_CHUNK = 2**24


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The content of a plain or gzipped file."""
    with _reading(path) as (stream, file):
        chunks, size = [], 0
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_BYTES:
                raise _too_large(path)
            if stream is not file and size > _FREELY_UNPACKED and file.seekable():
                _check_growth(path, size / file.tell(), os.fstat(file.fileno()).st_size)
        return b"".join(chunks)


def _check_growth(path: str | os.PathLike[str], growth: float, packed: int) -> None:
    """Gzip states no size that can be trusted, so the rest is taken to grow as the start did."""
    if growth > MAX_GROWTH:
        raise InputError(
            f"{path}: grows past the limit of {MAX_GROWTH} times its size; unpack it first"
        )
    if growth * packed > MAX_BYTES:
        raise InputError(
            f"{path}: judging by its start, it unpacks to {growth * packed / 2**30:.2f} GiB, past "
            f"the limit of {MAX_BYTES // 2**30} GiB; if it is smaller, unpack it first"
        )


def read_start(path: str | os.PathLike[str], count: int) -> bytes:
    """The first bytes of a plain or gzipped file."""
    with _reading(path) as (stream, _):
        return stream.read(count)


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[tuple[io.BufferedIOBase, io.BufferedIOBase]]:
    """The content, and the file that it comes from."""
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise _too_large(path)
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file, file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is truncated or damaged") from error
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error


def _too_large(path: str | os.PathLike[str]) -> InputError:
    return InputError(f"{path}: larger than the limit of {MAX_BYTES // 2**30} GiB")


def check_writable(path: str, inputs: Iterable[str | Path]) -> None:
    """Refuse, before long work, an output that cannot be written or would replace an input."""
    exists, target = _earlier_permissions(path) is not None, os.path.realpath(path)
    if not os.access(Path(target).parent, os.W_OK):
        raise InputError(f"{path}: cannot write: its folder is missing or read-only")
    if exists and target in map(os.path.realpath, inputs):
        raise InputError(f"{path}: cannot write: it is an input")


def _earlier_permissions(path: str | os.PathLike[str]) -> int | None:
    """Those of the file at `path`, if there is one. What must not be replaced is refused."""
    with _blaming(path):
        try:
            mode = Path(path).stat().st_mode
        except FileNotFoundError:
            return None
    if not stat.S_ISREG(mode):
        kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe, not an ordinary file"
        raise InputError(f"{path}: cannot write: it is {kind}")
    if not os.access(path, os.W_OK):
        raise InputError(f"{path}: cannot write: it is read-only")
    return mode & 0o777


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from error


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as write:
        write(content)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Callable[[bytes], None]]:
    """A function that writes the file piece by piece. A name that ends in ``.gz`` is compressed.

    `path` is replaced in one step at the end, so that a failure leaves the earlier file whole.
    """
    permissions, target = _earlier_permissions(path), Path(os.path.realpath(path))
    packer = zlib.compressobj(wbits=_GZIP_WINDOW) if target.suffix.lower() == ".gz" else None
    draft = target.parent / f".coterie-{secrets.token_hex(8)}.tmp"

    def write(content: bytes) -> None:
        with _blaming(path):
            file.write(packer.compress(content) if packer else content)

    with _blaming(path):
        file = draft.open("xb")
    try:
        if permissions is not None:
            with suppress(OSError):  # Some file systems have none.
                draft.chmod(permissions)
        yield write
        with _blaming(path):
            file.write(packer.flush() if packer else b"")
            file.flush()
            os.fsync(file.fileno())
            file.close()
            draft.replace(target)
    finally:
        with suppress(OSError):  # On a full disk, closing fails as the writing did.
            file.close()
        draft.unlink(missing_ok=True)


@contextmanager
def _blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write: {error.strerror}") from error
