import gzip

import pytest

from coterie import InputError


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.txt", "c note\np col 2 1\ne 1 2\n", "dimacs"),
        ("A.MIS.GZ", gzip.compress(b"p edge 2 1\ne 1 2\n", mtime=0), "dimacs-mis"),
        ("a.txt", "2 2\n0 1 3\n", "mdplib"),
        ("a.txt", "2 2\n1 2 3\n2 2 1\n", "qubo"),
        ("a.Sparse", "2 1\n1 2 3\n", "qubo"),
        ("a.txt", "p 1 1 1 0\na 0 0 0 1\n", "dd"),
        ("a.txt", '{"format": "coterie-problem", "version": 1, "items": 2}', "json"),
        ("a.txt", "a b 1\nb c 2\n", "edges"),
        ("a.csv", "source,target,weight\n1,2,3\n2,3,4\n3,4,5\n", "edges"),
        ("a.csv", "".join(f"{k},{k + 1},0.5\n" for k in range(5)), "edges"),
        ("a.csv", "0,1,2\n1,0,3\n2,3,0\n", "matrix"),
        ("a.TSV", "\ta\tb\na\t0\t1\nb\t1\t0\n", "matrix"),
        ("a.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", "matrix"),
    ],
)
def test_recognised(read, name, content, format):
    assert read(name, content, maximise=format == "qubo").format == format


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs-or-matrix.csv", "1,2,3\n2,3,4\n3,4,5\n"),
        ("not-square.csv", "1,2,3\n4,5,6\n"),
        ("max-cut.txt", "3 2\n1 2 1\n2 3 1\n"),
        ("letter.txt", "Dear all,\nthis is no problem file.\nBye\n"),
    ],
)
def test_an_open_case_names_the_flag(read, name, content):
    with pytest.raises(InputError, match=f"^{name}: cannot tell.*format="):
        read(name, content)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_names_its_own_flag(read, describe, encoding):
    content = "source\ttarget\tweight\r\né\tb\t2\r\n".encode(encoding)
    with pytest.raises(InputError, match=r"encoding=..., such as utf-16 or cp1252$"):
        read("a.txt", content)
    assert describe(read("a.txt", content, encoding=encoding)) == {("b", "é"): 2}
