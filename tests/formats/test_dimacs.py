import gzip

import pytest

from coterie import InputError

PATH = "c a path\np edge 3 2\ne 1 2\ne 2 3\n"
PATH_CLIQUES = {1: 1, 2: 1, 3: 1, (1, 3): "conflict"}


def binary(count, edges, preamble=""):
    text = f"c made for a test\np edge {count} {len(edges)}\n{preamble}".encode()
    rows = [bytearray(row // 8 + 1) for row in range(count)]
    for low, high in edges:
        rows[high - 1][(low - 1) // 8] |= 128 >> (low - 1) % 8
    return b"%d\n" % len(text) + text + b"".join(rows)


@pytest.mark.parametrize(
    "content",
    [
        PATH,
        PATH.rstrip(),
        PATH.replace("\n", "  \r\n"),
        "\ufeff" + PATH.replace(" ", "\t"),
        PATH.replace("\n", "\n\n  "),
        PATH.replace("edge", "col"),
        PATH.replace("edge", "edges"),
        PATH.replace("3 2", "3 4"),
        PATH + "e 2 1\ne 3 2\n",
        PATH.replace("3 2", "3 4") + "e 2 1\nc between\ne 3 2\n",
        b"c caf\xe9\n" + PATH.encode(),
        gzip.compress(PATH.encode(), mtime=0),
        binary(3, [(1, 2), (2, 3)]),
    ],
)
def test_quirks_of_real_files(read, describe, content):
    source = read("graph", content)
    assert (source.format, source.sign, source.problem.names) == ("dimacs", 1, range(1, 4))
    assert describe(source) == PATH_CLIQUES


def test_binary_rows_span_bytes(read, describe):
    edges = [(1, 9), (8, 9), (9, 17), (16, 17), (2, 3)]
    text = "p edge 17 5\nn 4 7\n" + "".join(f"e {i} {j}\n" for i, j in edges)
    assert describe(read("a.b", binary(17, edges, "n 4 7\n"))) == describe(read("a.clq", text))


def test_vertex_weights_are_exact_and_default_to_one(read, describe):
    found = describe(read("a.wclq", PATH + f"n 2 {2**51 + 1}\n"))
    assert found == PATH_CLIQUES | {2: 2**51 + 1}


def test_edge_weights_count_once_and_vertices_default_to_zero(read, describe):
    found = describe(read("a.clq", "p edge 3 2\ne 1 2 5\ne 2 1 5\nn 3 2\ne 2 3 -1.5\n"))
    assert found == {3: 2, (1, 2): 5, (2, 3): -1.5, (1, 3): "conflict"}


def test_independent_set(read, describe):
    assert describe(read("A.MIS", PATH)) == {1: 1, 2: 1, 3: 1} | dict.fromkeys(
        [(1, 2), (2, 3)], "conflict"
    )


def test_a_large_sparse_graph_has_no_complement(read):
    problem = read("a.clq", "p edge 300000 1\ne 1 300000\n").problem
    assert not problem.violations([0, 299_999], by="index")
    assert problem.violations([0, 1], by="index") == ["1 and 2 conflict"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("p edge 3 3\ne 1 2\ne 2 3\n", "line 3: the header calls for 3 edges.*truncated"),
        ("p edge 4 4\ne 1 2\ne 2 3\n", "calls for 4 edges.*truncated"),
        ("p edge 3 1\ne 1 2\ne 2 3\n", "calls for 1 edges, but the file ends with 2$"),
        (PATH[:-3], 'line 4: expected "e VERTEX VERTEX" .*truncated.*found "e 2"'),
        (PATH + "n 1 12", "line 5: .*truncated"),
        (PATH.replace("e 1 2", "e 1 x"), 'line 3: .*found "e 1 x"'),
        (PATH.replace("e 1 2", "e 1 2.5"), "line 3: "),
        (PATH.replace("e 2 3", "e 2 4"), "line 4: expected vertices from 1 to 3"),
        (PATH.replace("e 1 2", "e 0 2"), "line 3: expected vertices from 1 to 3"),
        (PATH + "n 1 nan\n", "line 5: expected a finite number"),
        (PATH + "n 1 2\nn 1 3\n", "line 6: 1 has weight 3 here but 2 on line 5"),
        ("p edge 2 1\ne 1 2 4\ne 2 1 5\n", "line 3: the pair 2, 1 has weight 5 here but 4"),
        (PATH + "q 1\n", "line 5: expected a line that starts with"),
        (PATH + PATH, "line 6: expected only one header"),
        ("e 1 2\n", "expected a header line"),
        ("p edge 4000000000 1\ne 1 2\n", "line 1: 4,000,000,000 items is past the limit"),
        (binary(17, [(1, 2)])[:-1], "expected 60 bytes for 17 vertices, found 59.*truncated"),
        (binary(17, [(1, 2)])[:12], "truncated inside the preamble"),
        (b"17\np edge 0009000 1\n\0", "for 9,000 vertices.*truncated"),
        (gzip.compress(PATH.encode(), mtime=0)[:-9], "gzip data is truncated"),
        ("", "the file is empty"),
    ],
)
def test_bad_files(read, content, message):
    with pytest.raises(InputError, match=rf"^a\.clq.*{message}"):
        read("a.clq", content)
