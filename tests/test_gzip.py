"""A small gzip file cannot fill the memory."""

import gzip
import random

import pytest

from coterie import InputError
from coterie._base import files


def test_growth_is_limited_once_the_content_is_large(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED", 2**24)
    piece, path = bytes(2**20), tmp_path / "a.gz"
    for content, count in (gzip.compress(piece), 16), (gzip.compress(piece, 0), 17), (piece, 17):
        path.write_bytes(content * count)
        assert len(files.read_bytes(path)) == count * len(piece)
    path.write_bytes(gzip.compress(piece) * 17)
    with pytest.raises(InputError, match=r"a\.gz: grows past the limit of 100 times"):
        files.read_bytes(path)


def test_a_file_that_would_end_too_large_is_refused_by_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED", 2**24)
    monkeypatch.setattr(files, "MAX_BYTES", 80 * 2**20)
    piece, path = (
        gzip.compress(random.Random(0).randbytes(2**17) + bytes(7 * 2**17)),
        tmp_path / "a",
    )
    path.write_bytes(piece * 78)
    assert len(files.read_bytes(path)) == 78 * 2**20
    path.write_bytes(piece * 205)
    with pytest.raises(InputError, match=r"by its start, it unpacks to 0\.20 GiB, past the limit"):
        files.read_bytes(path)
