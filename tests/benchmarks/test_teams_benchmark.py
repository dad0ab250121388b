"""The readers, the judge and the baseline of the benchmark of teams."""

import numpy as np
import pytest

from benchmarks.teams import cases, methods

GROUPING = "4 2 ds 1 1 3 3\n0 1 5\n0 2 1\n0 3 0\n1 2 2\n1 3 1\n2 3 4\n"
CLIQUES = "4\n5 -9 0\n2 -1\n4\n"


@pytest.mark.parametrize("method", [methods.ours, methods.descent])
@pytest.mark.parametrize(
    ("text", "format", "best"), [(GROUPING, "mdgplib", 8), (CLIQUES, "cplib", 9)]
)
def test_methods_reach_the_optimum(method, text, format, best):
    case = cases.read(text, format)
    assert case.value(method(case, 0.05)) == best


def test_the_judge_refuses_wrong_sizes():
    with pytest.raises(ValueError, match="not allowed"):
        cases.read(GROUPING, "mdgplib").value(np.array([0, 0, 1, 1]))
