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


def test_qubo_is_minimised_and_counts_pairs_twice(read):
    source = read("a.sparse", QUBO)
    assert source.problem.names == range(1, 4)
    assert source.objective(source.problem.value([0, 1, 2], by="index")) == -4 + 2 * 3 - 2 * 1
    assert math.copysign(1, source.objective(0.0)) == 1


def test_qubo_may_list_both_triangles(read, describe):
    both = QUBO.replace("3 3", "3 5") + "2 1 3\n3 2 -1\n"
    assert describe(read("a.qubo", both)) == describe(read("b.qubo", QUBO))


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
        ("qubo", "p qubo 0 3 1 1\n", "line 1: expected a header"),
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
