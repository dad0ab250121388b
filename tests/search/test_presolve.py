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
        ({"min_size": 3, "max_size": 2}, "at least 3 and at most 2"),
        ({"include": [0, 1], "size": 1}, "2 items must be included"),
        ({"size": 5}, "at most 4 items can be chosen"),
        ({"size": 3, "groups": [0, 0, 1, 1]}, "at most 2 items can be chosen"),
        ({"exactly_one": {"lead": [0]}, "exclude": [0]}, 'set "lead" needs one item'),
        ({"exactly_one": [[]]}, r"exactly_one\[0\] needs one item"),
        ({"exactly_one": [[0], [1]], "max_size": 1}, "need 2 items"),
        ({"exactly_one": [[0, 1], [1, 2], [0, 2]]}, "no way to choose one item from each of"),
        ({"size": 4, "conflicts": [(0, 1)]}, "no way to choose at least 4 items"),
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
