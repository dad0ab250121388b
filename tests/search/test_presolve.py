import networkx as nx
import pytest

from coterie import InfeasibleError, Problem, solve

NAMES = ["ana", "bo", "cy", "di"]


@pytest.mark.parametrize("method", ["auto", "tabu", "particle-filter"])
@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"include": [1], "exclude": [1]}, '"bo" must be both included and excluded'),
        (
            {"include": [0, 1], "groups": ["goal", "goal", None, None]},
            '"ana" and "bo" must both be included, but group "goal" allows only one',
        ),
        ({"include": [0, 2], "conflicts": [(2, 0)]}, '"ana" and "cy" must both be included, but'),
        ({"min_size": 3, "max_size": 2}, "at least 3, but the size must be at most 2"),
        ({"include": [0, 1], "size": 1}, "both be included, but the size must be at most 1"),
        ({"size": 5}, "at least 5, but there are only 4 items"),
        ({"size": 3, "groups": [0, 0, 1, 1]}, 'group "1" allows only one of "cy" and "di"'),
        (
            {"exactly_one": {"lead": [0]}, "exclude": [0]},
            'set "lead" needs "ana", but "ana" must be ex',
        ),
        ({"exactly_one": [[]]}, r"exactly_one\[0\] needs one item"),
        ({"exactly_one": [[0], [1]], "max_size": 1}, 'needs "bo"; but the size must be at most 1'),
        ({"exactly_one": [[0, 1], [1, 2], [0, 2]]}, 'needs exactly one of "ana" and "cy"'),
        ({"size": 4, "conflicts": [(0, 1)]}, 'at least 4; but "ana" and "bo" conflict'),
    ],
)
def test_a_contradiction_is_explained(rules, reason, method):
    with pytest.raises(InfeasibleError, match=reason):
        solve(Problem([1, 2, 3, 4], names=NAMES, **rules), method=method)


def test_included_nodes_of_a_clique_must_be_neighbours():
    with pytest.raises(InfeasibleError, match="0 and 2 must both be included"):
        solve(Problem.from_graph(nx.path_graph(3), clique=True, include=[0, 2]))


@pytest.mark.parametrize("method", ["auto", "particle-filter"])
def test_a_hidden_contradiction_is_proved_long_before_the_time_limit(method):
    problem = Problem(range(300), exactly_one=[[7, 150], [150, 290], [7, 290]])
    with pytest.raises(InfeasibleError):
        solve(problem, method=method, time_limit=10**6)
