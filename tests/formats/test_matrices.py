import io
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
from scipy import sparse

from coterie import InputError, Problem
from coterie.formats import read_problem

A = np.array([[1, 2.5, 0], [2.5, 0, -3], [0, -3, 4]])
NAMED = ",a,b,c\na,1,2.5,0\nb,2.5,0,-3\nc,0,-3,4\n"
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def expected(a, b, c):
    return {a: 1, c: 4, (a, b): 5, (b, c): -6}


def saved(save, *arrays, **options):
    stream = io.BytesIO()
    save(stream, *arrays, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("1,2.5,0\n2.5,0,-3\n0,-3,4\n", range(3)),
        (saved(np.savetxt, A, header="made by NumPy"), range(3)),
        ("0,1,2\n1,2.5,0\n2.5,0,-3\n0,-3,4\n", range(3)),
        (NAMED, "abc"),
        (",a,b,c\na,1,2.5,0\nb,,0,-3\nc,,,4\n", "abc"),
        (",a,b,c\na,1\nb,2.5,0\nc,0,-3,4\n", "abc"),
        ("item" + NAMED, "abc"),
        (NAMED[1:], "abc"),
        (NAMED.partition("\n")[2], "abc"),
        ("a,b,c\n1,2.5,0\n2.5,0,-3\n0,-3,4\n", "abc"),
        (",c,a,b\na,0,1,2.5\nb,-3,2.5,0\nc,4,0,-3\n", "abc"),
        (NAMED.replace(",a,b,c", ",A,B,C"), "abc"),
        (NAMED.replace("\n", ",remark\n"), "abc"),
        ("Scores; 2024\n\n" + NAMED.replace(",", ";").replace(".", ","), "abc"),
        (NAMED.replace("a", "007").replace("b", "8").replace("c", "NA"), ["007", "8", "NA"]),
    ],
)
def test_tables(read, describe, content, names):
    source = read("a.csv", content)
    assert (source.format, list(source.problem.names)) == ("matrix", list(names))
    assert describe(source) == expected(*names)


@pytest.mark.parametrize(
    "content",
    [
        saved(np.save, A),
        saved(np.save, np.asfortranarray(A, ">f4")),
        saved(np.savez_compressed, weights=A),
        saved(sparse.save_npz, sparse.csr_array(A)),
        saved(sparse.save_npz, sparse.coo_matrix(A)),
        saved(sparse.save_npz, sparse.dia_matrix(A)),
    ],
    ids=["npy", "fortran", "npz", "csr", "coo", "dia"],
)
def test_numpy_files(read, describe, content):
    assert describe(read("a", content)) == expected(0, 1, 2)


@pytest.mark.parametrize("matrix", [A, sparse.coo_matrix(A)], ids=["array", "coordinate"])
@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market(read, describe, matrix, symmetry):
    content = saved(scipy.io.mmwrite, matrix, symmetry=symmetry)
    assert describe(read("a.mtx", content)) == expected(1, 2, 3)


@pytest.mark.parametrize(
    "body",
    [
        "coordinate real general\n2 2 4\n1 2 1\n1 2 2\n2 1 3\n1 1 5\n",
        "coordinate integer symmetric\n2 2 4\n2 1 1\n1 2 2\n2 2 3\n2 2 3\n",
        "coordinate pattern symmetric\n3 3 3\n2 1\n2 1\n3 3\n",
        "coordinate real hermitian\n2 2 1\n2 1 3\n",
        "array real symmetric\n2 2\n1\n2\n3\n",
    ],
)
def test_matrix_market_is_what_scipy_reads(read, describe, body):
    source = read("a.mtx", "%%MatrixMarket matrix " + body)
    problem = Problem(scipy.io.mmread("a.mtx"), names=source.problem.names)
    assert describe(source) == describe(replace(source, problem=problem))


def test_a_saved_problem_keeps_its_rules(tmp_path, describe):
    Problem(A, names=list("abc"), conflicts=[(0, 2)]).save(tmp_path / "problem.gz")
    source = read_problem(tmp_path / "problem.gz")
    assert (source.format, describe(source)) == (
        "json",
        expected(*"abc") | {("a", "c"): "conflict"},
    )


BAD = {
    "expected a square matrix, found 2 rows of 3": "1,2,3\n2,5,6\n",
    "found 4 rows of 3 numbers": ",u,v,w\n0,1,2,5\n1,2,3,-2\n2,3,4,7\n3,1,4,-9\n",
    "found 2 rows of 3 numbers": NAMED[: NAMED.rindex("c,")],
    "line 1: expected a symmetric matrix, found 2 in column 2 but 3 on line 2": "1,2\n3,4\n",
    'line 2: .*found 1 in column "b" but 3 on line 3 in column "a"': ",a,b\na,0,1\nb,3,0\n",
    'line 4: .*column "c", found nothing; only a whole diagonal': NAMED[:-2],
    "found nothing; .*with names in words": ",1,2\n1,,1\n2,1,\n",
    'for pairs, call the columns "source"': "id,u,v,w\n1,7,8,5\n2,8,9,2\n3,7,9,1\n",
    'line 1: expected a number in column 1, found "nan"': "nan,1\n1,0\n",
    'line 3: expected a number in column "c", found "x"': NAMED.replace("0,-3\n", "0,x\n"),
    'line 4: expected a column called "d"': NAMED.replace("\nc,", "\nd,"),
    "expected 3 different names": NAMED.replace("c", "b"),
    "expected a square matrix, found shape": saved(np.save, A[:2]),
    r"\[0, 0\]: expected a finite number": saved(np.save, A * np.nan),
    "pickled": saved(np.save, A.astype(object)),
    "found complex128": saved(np.save, A.astype(complex)),
    "looks truncated": saved(np.save, A)[:-8],
    "for shape \\(999999, 999999\\)": saved(np.save, A).replace(
        b"(3, 3), }          ", b"(999999, 999999), }"
    ),
    "truncated or damaged": saved(np.savez, A)[:-30],
    "expected one array, found x, y": saved(np.savez, x=A, y=A),
    "array file is truncated or damaged": saved(
        np.savez, format="csr", shape=[2, 2], data=[1.0], indices=[99], indptr=[0, 1, 1]
    ),
    "past the limit": BANNER + "4000000000 4000000000 0\n",
    "calls for 2 entries": BANNER + "2 2 2\n1 1 1\n",
    "line 3: expected a symmetric matrix": BANNER + "2 2 1\n1 2 1\n",
    "line 3: expected a symmetric matrix .*half of each pair": BANNER + "2 2 2\n1 2 1\n2 1 2\n",
    "line 3: expected an integer": BANNER.replace("real", "integer") + "1 1 1\n1 1 1.5\n",
    'found "1 1 3,7"': BANNER + "1 1 1\n1 1 3,7\n",
    "line 1: expected a real": BANNER.replace("real", "complex") + "1 1 0\n",
}


@pytest.mark.parametrize("message", BAD)
def test_bad_files(read, message):
    with pytest.raises(InputError, match=f"^file.*{message}"):
        read("file", BAD[message], "matrix")


@pytest.mark.parametrize(
    "rows", ["a,,1,2\nb,1,,3\nc,2,3,\n", "a,,1,2\nb,,,3\nc,,,\n", "a,,,\nb,1,,\nc,2,3,\n"]
)
def test_an_empty_diagonal_scores_nothing(read, describe, rows):
    found = describe(read("a.csv", ",a,b,c\n" + rows))
    assert found == {("a", "b"): 2, ("a", "c"): 4, ("b", "c"): 6}
