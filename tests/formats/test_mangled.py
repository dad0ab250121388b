"""Whatever happens to a file, reading it gives a problem or an `InputError`."""

import gzip
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import sparse

from coterie import InputError
from coterie.formats.reading import read_any


def saved(save, array):
    stream = io.BytesIO()
    save(stream, array)
    return stream.getvalue()


EDGES = "Title\nsource,target,weight\nZoë,b,1.5\nb,c,-2\n".encode()
SAMPLES = {
    "a.clq": ("dimacs", b"c x\np edge 3 2\ne 1 2 4\ne 2 3 5\nn 1 2\n"),
    "a.clq.b": ("dimacs", b"11\np edge 3 2\n\x00\x80\x40"),
    "a.mis.gz": ("dimacs-mis", gzip.compress(b"p edge 3 1\ne 1 2\n", mtime=0)),
    "a.txt": ("mdplib", b"3 2\n0 1 1.5\n0 2 4\n1 2 2\n"),
    "a.qubo": ("qubo", b"3 2\n1 1 -4\n1 2 3\n"),
    "a.dd": ("dd", b"p 2 2 2 1\na 0 0 0 -1\na 1 1 1 2\ne 0 1 -4\n"),
    "edges.csv": ("edges", EDGES),
    "bare.csv": ("edges", b"a;b;1,5\nb;c;2\n"),
    "matrix.csv": ("matrix", b",a,b\na,1,2\nb,2,0\n"),
    "a.mtx": ("matrix", b"%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n"),
    "dense.mtx": ("matrix", b"%%MatrixMarket matrix array real general\n2 2\n1\n2\n2\n0\n"),
    "a.npy": ("matrix", saved(np.save, np.eye(2))),
    "a.npz": ("matrix", saved(sparse.save_npz, sparse.csr_array(np.eye(2)))),
    "a.json": (
        "json",
        b'{"format":"coterie-problem","version":1,"items":2,"names":["a","b"],"scores":[1,2],'
        b'"pairs":[[0,1,2]],"sets":[{"items":[0,1]}],"include":[0]}',
    ),
}
TOKENS = [b"", b"9" * 30, b"9" * 400, b"1e308", b"nan", b"null", b"\xc2\xa0"]
TOKENS += [bytes([byte]) for byte in b'\n\r\t ,;"#-.019ep[\0\x1c']

quick = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@st.composite
def mangled(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 2, 6, len(content)]))
        patch = draw(st.sampled_from(TOKENS) | st.binary(max_size=2))
        content = content[:start] + patch + content[end:]
    return content


@pytest.mark.parametrize("name", SAMPLES)
@quick
@given(draw=st.data())
def test_problem_files(read, name, draw):
    format, content = SAMPLES[name]
    content = draw.draw(mangled(content))
    for told in (format, None):
        try:
            problem = read(name, content, told).problem
        except InputError as error:
            assert str(error).startswith(name)
        else:
            assert np.isfinite(problem.value(range(min(len(problem), 9))))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.qap", b"2\n0 1\n1 0\n\n0 3\n2 0\n"),
        ("a.dd", b"gm 0 1\np 2 2 2 1\na 0 0 0 -1\na 1 1 1 2\ne 0 1 -4\ngm 1 2\np 2 1 0 0\n"),
    ],
)
@quick
@given(draw=st.data())
def test_files_that_hold_no_selection(write, name, content, draw):
    try:
        read_any(write(name, draw.draw(mangled(content))))
    except InputError as error:
        assert str(error).startswith(name)


@quick
@given(content=mangled(b"name,score,group\nb,1.5,x\nc,,x\nd,2,\n"))
def test_items_tables(read, write, content):
    with suppress(InputError):
        assert len(read("a.csv", EDGES, items=write("i.csv", content)).problem) >= 3
