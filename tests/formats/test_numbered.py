"""MDPLIB, QUBO and .dd."""

import math

import pytest

from coterie import InputError

MDP = "3 2\n0 1 1.5\n0 2 4\n1 2 2\n"
QUBO = "3 3\n1 1 -4\n1 2 3\n2 3 -1\n"
DD = "c two by two\np 2 2 3 2\na 2 1 1 -3\na 0 0 0 -1\na 1 0 1 2\ni0 0 1 1\ne 0 2 -4\ne 2 0 1\n"


def test_mdplib_counts_pairs_once_and_fixes_the_size(read, describe):
    source = read("a.txt", MDP)
    assert describe(source) == {(0, 1): 1.5, (0, 2): 4, (1, 2): 2}
    assert [bool(source.problem.violations(range(k), by="index")) for k in (1, 2, 3)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(("sense", "sign"), [("minimise", -1), ("maximise", 1)])
def test_a_bare_qubo_needs_its_sense_and_counts_pairs_twice(read, sense, sign):
    with pytest.raises(InputError, match="minimise=True or maximise=True"):
        read("a.sparse", QUBO)
    source = read("a.sparse", QUBO, **{sense: True})
    assert (source.problem.names, source.sign) == (range(1, 4), sign)
    assert source.objective(source.problem.value([0, 1, 2], by="index")) == -4 + 2 * 3 - 2 * 1
    assert math.copysign(1, source.objective(0.0)) == 1


def test_qubo_may_list_both_triangles(read, describe):
    both = QUBO.replace("3 3", "3 5") + "2 1 3\n3 2 -1\n"
    assert describe(read("a.qubo", "1\n" + both)) == describe(read("b.qubo", "1\n" + QUBO))


def test_the_or_library_maximises(read, describe):
    source = read("bqp.txt", " 1 \n" + QUBO)
    assert (source.sign, describe(source)) == (1, {1: -4, (1, 2): 6, (2, 3): -2})


def test_qbsolv_minimises_and_counts_pairs_once(read, describe):
    text = "c note\np  qubo unconstrained 3 1 2\n0 0 -4\nc couplers\n0 1 3\n1 2 -1\n"
    assert describe(read("a.txt", text)) == {0: 4, (0, 1): -3, (1, 2): 1}
    assert describe(read("a.txt", text, maximise=True)) == {0: -4, (0, 1): 3, (1, 2): -1}


def test_dd_adds_every_edge_line_and_uses_each_point_once(read, describe):
    source = read("a.dd", DD)
    assert source.sign == -1
    assert describe(source) == {0: 1, 1: -2, 2: 3, (0, 2): 3} | dict.fromkeys(
        [(0, 1), (1, 2)], "conflict"
    )
    assert source.problem.violations([1, 2], by="index") == [
        'set "right point 1" allows only one of 1 and 2'
    ]


@pytest.mark.parametrize(
    ("format", "content", "message"),
    [
        ("mdplib", MDP[:-6], "line 3: the header calls for 3 pairs.*truncated"),
        ("mdplib", MDP[:-3], "line 4: .*truncated"),
        ("mdplib", MDP.replace("1 2 2", "1 3 2"), "line 4: expected items from 0 to 2"),
        ("mdplib", "9000 2\n0 1 1\n", "truncated"),
        ("qubo", QUBO[:-7], "calls for 3 entries.*truncated"),
        ("qubo", QUBO.replace("-4", "inf"), "line 2: expected a finite number"),
        ("qubo", QUBO.replace("2 3\n", "2 1e308\n"), "too large"),
        ("qubo", "99999999999 0\n", "past the limit"),
        ("qubo", "p qubo 0 3 1 1\n", "calls for 2 entries"),
        ("qubo", "p qubo 0 3 0 2\n0 1 1\n1 0 1\n", "line 3: expected a pair that no earlier"),
        ("qubo", "2\n" + QUBO * 2, "line 1: expected one problem"),
        ("dd", DD[:-8], "calls for 2 edges.*truncated"),
        ("dd", DD.replace("a 1 0", "a 0 0"), "line 5: expected an id that no earlier line has"),
        ("dd", DD.replace("a 1 0", "a 1 2"), "line 5: expected a left point from 0 to 1"),
        ("dd", "p 1 1 9999999 0\n", "truncated"),
        ("dd", "gm 0 1\n" + DD, "hold no selection problem"),
        ("qaplib", "1\n0\n0\n", "hold no selection problem"),
    ],
)
def test_bad_files(read, format, content, message):
    with pytest.raises(InputError, match=f"^file.*{message}"):
        read("file", content, format)
