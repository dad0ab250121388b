"""Files past a limit are refused by name, in little memory, and the docs state each limit."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from benchmarks.limits.excess import CLAIMS
from coterie import InputError
from coterie._base import arguments, files, images, limits
from coterie.formats import dimacs, multi_dd, qaplib, read_dataset, read_problem, selections
from coterie.formats.annotations import documents
from coterie.formats.tables import TableStyle, read_table
from coterie.matching import arguments as matching
from coterie.matching.points import arguments as points
from coterie.parts.storage import archive as model_archive
from coterie.problem import features

RUN_ALL = """
import json, sys
from coterie.cli import main

for arguments in json.loads(sys.argv[1]):
    try:
        main(arguments)
    except SystemExit as ending:
        print(ending.code)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_claims_are_refused_under_a_memory_cap(tmp_path):
    from benchmarks.limits.refusals import ENVIRONMENT, cap_memory

    commands = json.dumps([excess.write(tmp_path) for excess in CLAIMS])
    ran = subprocess.run(
        [sys.executable, "-c", RUN_ALL, commands],
        cwd=tmp_path,
        env=ENVIRONMENT,
        preexec_fn=cap_memory,
        capture_output=True,
        text=True,
    )
    assert ran.stdout.split() == ["2"] * len(CLAIMS), ran.stderr
    for excess, message in zip(CLAIMS, ran.stderr.splitlines(), strict=True):
        assert excess.name in message and f"limit of {excess.limit}" in message


PROBLEM = '{"format": "coterie-problem", "version": 1, "items": 1, "names": [%s]}'


@pytest.mark.parametrize(
    ("limit", "most", "name", "content"),
    [
        ("MAX_LINES", 4, "a.clq", "p edge 1 0\n\n\n\n"),
        ("MAX_LINES", 3, "unnamed", "source,target\ra,b\r\r"),
        ("MAX_EDGES", 2, "a.clq", "p edge 2 1\ne 1 2\ne 2 1\n"),
        ("MAX_EDGES", 2, "a.b", b"11\np edge 3 0\n\x00\x80\x40"),
        ("MAX_VALUES", 4, "a.csv", "source,target,weight\na,b,1\n"),
        ("MAX_VALUES", 4, "a.json", PROBLEM % 1),
        ("MAX_NESTING", 4, "a.json", PROBLEM % r'[["\\", "\"[[[[{"]]'),
        ("MAX_NESTING", 3, "a.xml", "<dataset><a><b/><b/></a><images/></dataset>"),
        ("MAX_VALUES", 3, "a.xml", "<dataset><images/></dataset>"),
    ],
)
def test_a_limit_is_exact(write, monkeypatch, limit, most, name, content):
    read = read_dataset if name.endswith("xml") else read_problem
    monkeypatch.setattr(limits, limit, most)
    read(write(name, content))
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(InputError, match=f"^{name}: .*past the limit of {most - 1}"):
        read(name)


def test_empty_rows_and_a_header_do_not_count_as_rows():
    content = b"x,y\r\n\r\n1,2\r\n , \r\n3,4\r\n,\r\n5,6"
    assert len(read_table(content, "t", TableStyle(), most_rows=3).rows) == 4
    with pytest.raises(InputError, match=r"t: 3 rows .* limit of 2"):
        read_table(content, "t", TableStyle(), most_rows=2)


@pytest.mark.parametrize(
    ("module", "text"),
    [(selections, "name,score\na,1\nb,2\nc,3\n"), (arguments, "from,to\na,b\nb,c\n")],
)
def test_named_items_are_limited_too(read, monkeypatch, module, text):
    monkeypatch.setattr(module, "MAX_ITEMS", 2)
    with pytest.raises(InputError, match=r"^a\.csv: 3 .* limit of 2"):
        read("a.csv", text)


def test_gzip_is_limited_by_what_it_gives(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**24)
    with pytest.raises(InputError, match=r"a\.gz: larger than the limit"):
        read("a.gz", gzip.compress(bytes(2**20)) * 17)


def test_strings_stay_strings_across_the_blocks_of_long_json(read):
    name = "[" * 5_000_000
    assert read("a.json", PROBLEM % json.dumps(name)).problem.names == (name,)


def archive(packing=zipfile.ZIP_STORED, **members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", packing) as packed:
        for name, (dtype, shape, data) in members.items():
            header = {"descr": dtype, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(member := io.BytesIO(), header)
            packed.writestr(f"{name}.npy", member.getvalue() + data)
    return stream.getvalue()


ROW = "<f4", (1, 1), bytes(4)


@pytest.mark.parametrize(
    "content",
    [
        archive(features=ROW, names=("<U0", (4 * 10**9,), b"")),
        archive(features=ROW, names=("<U1", (1,), b"\xff" * 4)),
        archive(features=("<f4", (-1,), bytes(4))),
        archive(zipfile.ZIP_BZIP2, features=ROW),
    ],
    ids=["names of no size", "names that are no text", "a negative length", "unbounded packing"],
)
def test_an_archive_cannot_claim_more_than_it_holds(read, content):
    with pytest.raises(InputError, match=r"^a\.npz: (.*damaged|not a NumPy archive)"):
        read("a.npz", content, scale=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [2, (2, 2)])
def test_numbers_past_double_precision_are_refused(read, shape):
    np.save(stream := io.BytesIO(), np.full(shape, np.finfo(np.longdouble).max))
    with pytest.raises(InputError, match=r"^a\.npy: .*(found inf$|too large)"):
        read("a.npy", stream.getvalue())


STATED = {
    "Items": f"{arguments.MAX_ITEMS:,}",
    "Edges": f"{limits.MAX_EDGES:,}",
    "Embeddings": f"{features.MAX_ENTRIES:,}",
    "Binary DIMACS": f"{dimacs.MAX_BINARY_VERTICES:,}",
    "QAPLIB": f"{qaplib.MAX_SIZE:,}",
    "Multi-graph files": f"{multi_dd.MAX_GRAPHS:,}",
    "File size": f"{files.MAX_BYTES // 2**30} GiB",
    "Lines": f"{limits.MAX_LINES:,}",
    "Rows of a table": f"{limits.MAX_ROWS:,}",
    "Values": f"{limits.MAX_VALUES:,}",
    "Nesting": f"{limits.MAX_NESTING} levels",
    "YAML": f"{documents.MAX_YAML // 2**20} MiB",
    "Points": f"{points.MAX_POINTS:,}",
    "Possible pairs": f"{points.MAX_RAW_PAIRS:,}",
    "Candidates": f"{matching.MAX_CANDIDATES:,}",
    "Pixels": f"{images.MAX_PIXELS:,}",
    "Model size": f"{model_archive.MAX_BYTES // 2**30} GiB",
}


def test_the_docs_state_the_limits_in_force():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    assert [what for what, limit in STATED.items() if f"| {what} | {limit} " not in page] == []
