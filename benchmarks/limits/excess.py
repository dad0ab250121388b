"""Files that are past a limit. Each takes little room, or else is made of one repeated piece."""

import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Excess(NamedTuple):
    what: str
    name: str
    content: Callable[[], bytes] | int
    """A number stands for a file of so many zeros, which take no room on the disk."""
    limit: str
    """As the message must state it."""
    command: str = "solve {}"

    def write(self, folder: Path) -> list[str]:
        """The arguments of the command that is to refuse it."""
        with (folder / self.name).open("wb") as file:
            if isinstance(self.content, int):
                file.truncate(self.content)
            else:
                file.write(self.content())
        (folder / "few.csv").write_text("x,y\n0,0\n1,1\n")
        return self.command.format(self.name).split()


def _packed(start: bytes, piece: bytes, millions: int) -> bytes:
    """A gzip file may be several in a row, so a million pieces are compressed only once."""
    return gzip.compress(start) + gzip.compress(piece * 10**6) * millions


def _archive(size: int) -> bytes:
    """One small array, whose entry in the archive's directory states another size."""
    np.savez_compressed(stream := io.BytesIO(), header=np.zeros(1))
    with zipfile.ZipFile(stream, "a") as archive:
        archive.infolist()[0].file_size = size
        archive.comment = b"so that the directory is written again"
    return stream.getvalue()


def _sparse(count: int) -> bytes:
    arrays = {"format": "coo", "shape": [count, count], "data": [1], "row": [0], "col": [0]}
    np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def _png(side: int) -> bytes:
    chunks = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def _npy(count: int) -> bytes:
    np.save(stream := io.BytesIO(), np.zeros((count, 2), np.int8))
    return stream.getvalue()


_MATCH, _LEARN = "match {} few.csv --tolerance 1", "learn {} -o out.model"
_MTX = b"%%MatrixMarket matrix coordinate real symmetric\n"
_JSON = b'{"format": "coterie-problem", "version": 1, "items": 4000000000}'
_PLY = b"ply\nformat ascii 1.0\nelement vertex 4000000000\nproperty float x\nend_header\n"
_ITEMS, _EDGES, _POINTS, _LEVELS = "10,000,000", "50,000,000", "2,000,000", "100 levels"

CLAIMS = [
    Excess("4 billion vertices, DIMACS", "a.clq", lambda: b"p edge 4000000000 1\n", _ITEMS),
    Excess("4 billion items, Matrix Market", "a.mtx", lambda: _MTX + b"4000000000 " * 3, _ITEMS),
    Excess("4 billion items, sparse .npz", "a.npz", lambda: _sparse(4 * 10**9), _ITEMS),
    Excess("4 billion items, problem file", "a.json", lambda: _JSON, _ITEMS),
    Excess("4 billion assignments, .dd", "a.dd", lambda: b"p 9 9 4000000000 0\n", _ITEMS),
    Excess("4 billion edges, DIMACS", "b.clq", lambda: b"p edge 99999 4000000000\n", _EDGES),
    Excess("4 billion entries, QUBO", "a.qubo", lambda: b"99999 4000000000\n", _EDGES),
    Excess("5 billion pairs, MDPLIB", "a.txt", lambda: b"100000 5\n0 1 1\n", _EDGES),
    Excess("100,000 vertices, binary DIMACS", "a.b", lambda: b"16\np edge 100000 0\n", "20,000"),
    Excess("100,000 items, QAPLIB", "a.qap", lambda: b"100000\n", "2,000"),
    Excess("4 billion points, PLY", "a.ply", lambda: _PLY, _POINTS, _MATCH),
    Excess("3 million points, .npy", "a.npy", lambda: _npy(3 * 10**6), _POINTS, _MATCH),
    Excess(
        "16,000 by 16,000 points",
        "b.npy",
        lambda: _npy(16_000),
        "250,000,000",
        "match {0} {0} --tolerance 1",
    ),
    Excess("A file of 3 GiB", "c.clq", 3 * 2**30, "2 GiB"),
    Excess("An .npz of 3 GiB, unpacked", "b.npz", lambda: _archive(3 * 2**30), "2 GiB"),
    Excess(
        "A model of 1.5 GiB, unpacked",
        "a.model",
        lambda: _archive(3 * 2**29),
        "1 GiB",
        "detect {} .",
    ),
    Excess("A photo of 10 gigapixels", "a.png", lambda: _png(10**5), "150 mega", "match {0} {0}"),
    Excess("JSON nested a million deep", "b.json", lambda: b"[" * 10**6, _LEVELS),
    Excess("XML nested a million deep", "a.xml", lambda: b"<a>" * 10**6, _LEVELS, _LEARN),
    Excess("YAML nested 100,000 deep", "a.yaml", lambda: b"- " * 10**5, _LEVELS, _LEARN),
    Excess("YAML of 2 MB", "b.yaml", lambda: b"- a\n" * 500_000, "1 MiB", _LEARN),
    Excess(
        "One row of 50,000 cells",
        "a.csv",
        lambda: b"1\n" * 50_000 + b"1," * 50_000,
        "99%",
        "solve {} --format matrix",
    ),
]
"""These are refused on what they state, or are small."""

BULK = [
    Excess(
        "21 million rows of edges",
        "b.csv.gz",
        lambda: _packed(b"source,target\n", b"a,b\n", 21),
        "20,000,000",
    ),
    Excess(
        "11 million rows of items",
        "c.csv.gz",
        lambda: _packed(b"name,score\n", b"a,1\n", 11),
        _ITEMS,
    ),
    Excess(
        "3 million rows of points",
        "d.csv.gz",
        lambda: _packed(b"x,y\n", b"1,2\n", 3),
        _POINTS,
        _MATCH,
    ),
    Excess(
        "6 million candidates",
        "e.csv.gz",
        lambda: _packed(b"", b"0,1\n", 6),
        "5,000,000",
        "match few.csv few.csv --tolerance 1 --candidates {}",
    ),
    Excess(
        "101 million cells on a row", "f.csv.gz", lambda: _packed(b"", b"1,", 101), "100,000,000"
    ),
    Excess(
        "101 million blank lines",
        "d.clq.gz",
        lambda: _packed(b"p edge 1 0", b"\n", 101),
        "100,000,000",
    ),
    Excess(
        "3 GB of edges, gzipped to a twelfth",
        "f.clq.gz",
        lambda: gzip.compress(b"".join(b"e 1 %d\n" % (k // 8) for k in range(10**6)), 1) * 300,
        "2 GiB",
    ),
    Excess(
        "101 million JSON values",
        "c.json.gz",
        lambda: _packed(b'{"a": [', b"1,", 101),
        "100,000,000",
    ),
]
"""These really hold that much."""

BOMB = Excess(
    "6 GB of edges, gzipped to 9 MB",
    "e.clq.gz",
    lambda: _packed(b"", b"e 1 2\n", 1000),
    "100 times",
)
