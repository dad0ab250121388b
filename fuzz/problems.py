"""Problem files and point files. What loads is also solved."""

import gzip
import io
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
from scipy import sparse

from coterie import InfeasibleError, NoSolutionError, solve
from coterie._runtime.limits import Limits
from coterie.formats.candidate_table import read_candidates
from coterie.formats.names import NameLookup
from coterie.formats.options import ReadOptions
from coterie.formats.points import read_points
from coterie.formats.reading import read_any
from coterie.formats.source import ProblemFile
from coterie.formats.tables import TableStyle
from coterie.matching.cycles import MultiCosts, search_labels
from coterie.search.permutations import search_permutations
from fuzz.cases import Case

_MOST_SOLVED = 200
_BRIEFLY = Limits(iterations=50)
_BETWEEN = b"\n--member--\n"


def _solve(path: Path, **options) -> None:
    source = read_any(path, ReadOptions(**options), TableStyle())
    if isinstance(source, MultiCosts):
        if len(source.set_of) <= _MOST_SOLVED:
            assert np.isfinite(search_labels(source, _BRIEFLY).value)
    elif not isinstance(source, ProblemFile):
        assert np.isfinite(search_permutations(source, _BRIEFLY).value)
    elif len(problem := source.problem) <= _MOST_SOLVED:
        with suppress(InfeasibleError, NoSolutionError):
            result = solve(problem, iterations=50, threads=1)
            assert np.isfinite(result.value) and not problem.violations(result.selected)


def _problem(name: str, format: str, sample: bytes) -> list[Case]:
    """Once with its format told, and once to be recognised."""
    return [Case(name, sample, partial(_solve, format=format)), Case(name, sample, _solve)]


def _items(path: Path) -> None:
    (pairs := path.with_name("pairs.csv")).write_bytes(_EDGES)
    _solve(pairs, items=path)


def _points(path: Path, columns: list[str] | None = None) -> None:
    found = read_points(path, TableStyle(), columns)
    assert np.isfinite(found.points).all() and len(found.names) == len(found.points)


def _candidates(path: Path) -> None:
    pairs, scores = read_candidates(path, TableStyle(), NameLookup("abc"), NameLookup(range(3)))
    assert ((pairs >= 0) & (pairs < 3)).all() and (scores is None or len(scores) == len(pairs))


def _saved(save, *arrays, **named) -> bytes:
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def _members(archive: bytes, file: str = "a.npz", **options) -> Case:
    """The members end to end, zipped after the change, which a checksum would else turn away."""
    opened = zipfile.ZipFile(io.BytesIO(archive))

    def use(path: Path) -> None:
        members = path.read_bytes().split(_BETWEEN)
        with zipfile.ZipFile(path, "w") as changed:
            for name, member in zip(opened.namelist(), members, strict=False):
                changed.writestr(name, member)
        _solve(path, **options)

    return Case(file, _BETWEEN.join(map(opened.read, opened.namelist())), use)


def _workbook() -> bytes:
    book = openpyxl.Workbook()
    for row in ["name", "score", "group"], ["a", 1.5, "x"], ["b", 2, "x"]:
        book.active.append(row)
    return _saved(book.save)


_LP = b"max\n x + 2 y + [ 2 x*y ]/2\nst\n c: x + 0.5 y <= 1\nbounds\n y <= 1\nbin\n x y\nend\n"
_MPS = (
    b"NAME a\nROWS\n N obj\n L c\nCOLUMNS\n x obj -1 c 2\n y obj -2 c 1\nRHS\n r c 2\n"
    b"RANGES\n r c 1\nBOUNDS\n BV b x\n BV b y\nENDATA\n"
)
_MTX = b"%%MatrixMarket matrix "
_DD = b"p 2 2 2 1\na 0 0 0 -1\na 1 1 1 2\ne 0 1 -4\n"
LINES = [
    *_problem("a.clq", "dimacs", b"c x\np edge 3 2\ne 1 2 4\ne 2 3 5\nn 1 2\n"),
    *_problem("a.clq.b", "dimacs", b"11\np edge 3 2\n\x00\x80\x40"),
    *_problem("a.mis", "dimacs-mis", b"p edge 3 1\ne 1 2\n"),
    *_problem("a.txt", "mdplib", b"3 2\n0 1 1.5\n0 2 4\n1 2 2\n"),
    *_problem("a.txt", "qubo", b"1\n3 2\n1 1 -4\n1 2 3\n"),
    *_problem("a.qubo", "qubo", b"p qubo 0 3 1 1\n0 0 -4\n0 1 3\n"),
    *_problem("a.dd", "dd", _DD),
    *_problem("many.dd", "dd", b"gm 0 1\n" + _DD + b"gm 1 2\np 2 1 1 0\na 0 1 0 -1\n"),
    *_problem("a.dat", "qaplib", b"2\n0 1\n1 0\n\n0 3\n2 0\n"),
    *_problem("a.mtx", "matrix", _MTX + b"coordinate real symmetric\n2 2 1\n2 1 3\n"),
    *_problem("dense.mtx", "matrix", _MTX + b"array real general\n2 2\n1\n2\n2\n0\n"),
    *_problem("a.gr", "pace", b"p td 3 2\n1 2\n2 3\n"),
    Case("gset.txt", b"3 2\n1 2 1\n2 3 -1\n", partial(_solve, cut=True)),
    Case("a.lp", _LP, _solve),
    Case("a.mps", _MPS, _solve),
    Case("a.mis.gz", gzip.compress(b"p edge 3 1\ne 1 2\n", mtime=0), _solve),
]

_EDGES = "Title\nsource,target,weight\nZoë,b,1.5\nb,c,-2\n".encode()
_ITEMS = "name,score,group\nb,1.5,x\nc,,x\nZoë,,\nd,2,\n".encode()
TABLES = [
    *_problem("edges.csv", "edges", _EDGES),
    *_problem("bare.txt", "edges", b"a;b;1,5\nb;c;2\n"),
    *_problem("matrix.csv", "matrix", b",a,b\na,1,2\nb,2,0\n"),
    *_problem("triangle.tsv", "matrix", b"\ta\tb\tc\na\nb\t2\nc\t1\t3\n"),
    *_problem("alone.csv", "items", _ITEMS),
    Case("items.csv", _ITEMS, _items),
    _members(_workbook(), "a.xlsx"),
    Case("points.csv", b"name,x,y\na,1.5,2\nb,3,4\nmean,2.25,3\n", _points),
    Case("points.txt", b"# 1 X\n# 2 Y\n# 3 Z\n1 2 3\n4 5 6\n", _points),
    Case("picked.csv", b"ra,m,dec\n1,2,3\n4,5,6\n", partial(_points, columns=["ra", "3"])),
    Case("candidates.csv", b"source,target,score\na,0,1.5\nb,2,3\n", _candidates),
]

_JSON = b'{"format":"coterie-problem","version":1,"items":3,'
_RULES = (
    b'"names":["a",2,["c",1]],"scores":[1,2,0],"pairs":[[0,1,2]],"include":[0],"exclude":[],'
    b'"sets":[{"items":[0,1],"exact":true,"label":"x"}],"conflicts":[[1,2]],'
    b'"compatible":[[0,2]],"min_size":1,"max_size":2}'
)
_FEATURES = b'"features":{"scale":1,"dimensions":1,"type":"float32","data":"AACAPwAAAEAAAEBA"}}'
_JSON_2 = _JSON.replace(b'"version":1', b'"version":2')
_LINEAR = (
    b'"budgets":[{"label":"a","at_least":null,"at_most":3,"items":[0,2],"costs":[2.5,-1]}],'
    b'"quotas":[{"label":"b","at_least":1,"at_most":2,"items":[0,2]}],"requires":[[0,1]],'
)
_ROWS = b'"metric":"euclidean","dimensions":1,"type":"float32","data":"AACAPwAAAEAAAEBA"},'
_PAIR = b'"min_size":2,"max_size":2}'
_PCD = (
    b"VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\n"
    b"VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA "
)
_EMBEDDINGS = _saved(np.savez, features=np.eye(2), scores=[1, 2], groups=[1, 1], names=["a", "b"])
_PLY = b"ply\nformat %s 1.0\nelement vertex 1\n%send_header\n"
_XYZ = b"property float x\nproperty float y\nproperty float z\n"
_SPARSE = [
    _saved(sparse.save_npz, sparse.coo_array([[1.0, 2], [2, 0]]).asformat(layout))
    for layout in ("csr", "csc", "coo", "bsr", "dia")
]
ARRAYS = [
    *_problem("a.json", "json", _JSON + _RULES),
    *_problem("features.json", "json", _JSON + _FEATURES),
    Case("linear.json", _JSON_2 + _LINEAR + _RULES, _solve),
    Case("spread.json", _JSON_2 + b'"spread":{' + _ROWS + _PAIR, _solve),
    Case("cover.json", _JSON_2 + b'"cover":{"demand":[1,2,1],' + _ROWS + _PAIR, _solve),
    *_problem("a.npy", "matrix", _saved(np.save, np.eye(2))),
    Case("a.npz", _SPARSE[0], _solve),
    *map(_members, _SPARSE),
    _members(_EMBEDDINGS, scale=-1),
    Case("points.npy", _saved(np.save, np.eye(2)), _points),
    Case("text.ply", _PLY % (b"ascii", _XYZ) + b"1 2 3\n", _points),
    Case("binary.ply", _PLY % (b"binary_little_endian", _XYZ) + bytes(12), _points),
    Case("text.pcd", _PCD + b"ascii\n1 2 3\n", _points),
    Case("binary.pcd", _PCD + b"binary\n" + bytes(12), _points),
]
