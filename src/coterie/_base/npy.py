"""NumPy's ``.npy`` and ``.npz``. Nothing is unpickled, and no header is trusted.

``np.load`` would allocate whatever a header claims before reading any of it.
"""

import io
import math
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coterie._base import files
from coterie._base.errors import InputError
from coterie._base.limits import LimitError

NPY, NPZ = b"\x93NUMPY", b"PK\x03\x04"
"""How each starts."""

_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python unpacks the other kinds whole, whatever size is asked for."""


class DamageError(InputError):
    """The file is not a sound array file."""


def read_npy(content: bytes, place: str) -> NDArray[Any]:
    """The array, which is read-only."""
    stream, npy = io.BytesIO(content), np.lib.format
    with foreign_errors(place):
        old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, by_columns, dtype = read_header(stream)
        if dtype.hasobject:
            raise DamageError(f"{place}: expected real numbers, found pickled Python objects")
        # With either, a header could claim any number of entries in no bytes.
        if not dtype.itemsize or min(shape, default=0) < 0:
            raise ValueError(f"shape {shape} of {dtype}")
        if (size := stream.tell() + math.prod(shape) * dtype.itemsize) > len(content):
            raise DamageError(
                f"{place}: expected {size:,} bytes for shape {shape}, found {len(content):,}; "
                "the file looks truncated"
            )
        array = np.ndarray(shape, dtype, content, stream.tell(), order="F" if by_columns else "C")
        if dtype.kind == "U":
            codes = np.frombuffer(content, f"{dtype.str[0]}u4", array.nbytes // 4, stream.tell())
            if codes.max(initial=0) > 0x10FFFF:
                raise ValueError("text that is not Unicode")
        return array


def read_npz(content: bytes, place: str, limit: int = files.MAX_BYTES) -> dict[str, NDArray[Any]]:
    """The arrays by name, which may take `limit` bytes together."""
    with foreign_errors(place), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if not all(m.filename.endswith(".npy") and m.compress_type in _PACKINGS for m in members):
            raise DamageError(f"{place}: not a NumPy archive; save a spreadsheet as CSV or .xlsx")
        if sum(member.file_size for member in members) > limit:
            raise LimitError(f"{place}: larger than the limit of {limit // 2**30} GiB, unpacked")
        # Asked for no size, Python would unpack a gigabyte before it cut that to the stated one.
        return {
            m.filename[:-4]: read_npy(archive.open(m).read(m.file_size), place) for m in members
        }


@contextmanager
def foreign_errors(place: str) -> Iterator[None]:
    """NumPy, SciPy and zipfile answer a damaged file with a dozen undocumented kinds of error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise DamageError(f"{place}: the array file is truncated or damaged ({error})") from error
