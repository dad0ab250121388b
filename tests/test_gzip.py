"""A small gzip file cannot fill the memory."""

import gzip

import pytest

from coterie import InputError, files


def test_growth_is_limited_once_the_content_is_large(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED", 2**24)
    piece, path = bytes(2**20), tmp_path / "a.gz"
    for content, count in (gzip.compress(piece), 16), (gzip.compress(piece, 0), 17), (piece, 17):
        path.write_bytes(content * count)
        assert len(files.read_bytes(path)) == count * len(piece)
    path.write_bytes(gzip.compress(piece) * 17)
    with pytest.raises(InputError, match=r"a\.gz: grows past the limit of 100 times"):
        files.read_bytes(path)
