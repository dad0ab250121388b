import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from coterie import InputError, ParticleFilter, Problem, solve
from coterie.search.particles import engine as particle_filter
from oracle import indicator, keeps_rules, optimum, random_case, random_weights

WEIGHTS = np.array(
    [[1, 2, 0, 1, 3], [2, 0, 1, 4, 0], [0, 1, 2, 1, 1], [1, 4, 1, 0, 2], [3, 0, 1, 2, 1]]
)
GAMMA = 6.0


def value(items):
    return WEIGHTS[np.ix_(items, items)].sum()


def proposal(items, conflicts):
    """Equation (3), normalised over the compatible items."""
    free = [s for s in range(5) if s not in items and not any({s, t} in conflicts for t in items)]
    odds = np.exp([(value([*items, s]) - value(items)) / GAMMA for s in free])
    return dict(zip(free, odds / odds.sum(), strict=True))


def run_and_watch(problem, settings, monkeypatch):
    """Each step's followers, and the particles resampled from them, as counted sequences."""
    steps, particles = [], [tuple(problem.rules.include.tolist())]
    make_followers, resample = particle_filter.ParticleStream._followers, particle_filter.resample

    def followers(*arguments):
        made = make_followers(*arguments)
        lineage = zip(made.lineage.parent.tolist(), made.lineage.item.tolist(), strict=True)
        steps.append([[particles[p] + (item,) * (item >= 0) for p, item in lineage]])
        return made

    def resampled(*arguments):
        survivors, copies = resample(*arguments)
        particles[:] = [steps[-1][0][k] for k in survivors]
        steps[-1].append(np.repeat(survivors, copies))
        return survivors, copies

    solve(problem, method=settings, iterations=1)  # Loads the kernel, which also takes a step.
    monkeypatch.setattr(particle_filter.ParticleStream, "_followers", followers)
    monkeypatch.setattr(particle_filter, "resample", resampled)
    solve(problem, method=settings)
    return [(Counter(drawn), Counter(drawn[k] for k in kept)) for drawn, kept in steps]


def test_followers_are_drawn_from_the_exact_proposal(monkeypatch):
    problem = Problem(WEIGHTS, include=[0], conflicts=[(0, 2)], max_size=2)
    ((drawn, _),) = run_and_watch(problem, ParticleFilter(5000, 10, GAMMA), monkeypatch)
    exact = proposal([0], [{0, 2}])
    assert drawn.total() == 50_000
    assert set(drawn) == {(0, s) for s in exact}
    expected = [50_000 * chance for chance in exact.values()]
    assert chisquare([drawn[0, s] for s in exact], expected).pvalue > 0.01


def test_particles_follow_the_exact_distribution_of_algorithm_2(monkeypatch):
    """In the limit, each step multiplies by the proposal and by exp(f / gamma).

    Item 4 conflicts with all others, so its particle is carried over: once, against ten followers.
    """
    conflicts = [{1, 3}, *({4, k} for k in range(4))]
    problem = Problem(WEIGHTS, conflicts=[tuple(pair) for pair in conflicts], max_size=3)
    steps = run_and_watch(problem, ParticleFilter(40_000, 10, GAMMA), monkeypatch)
    assert len(steps) == 3
    exact = {(): 1.0}
    for _, kept in steps:
        grown = {}
        for items, mass in exact.items():
            options = proposal(list(items), conflicts)
            grown |= {(*items, s): 10 * mass * chance for s, chance in options.items()}
            grown |= {} if options else {items: mass}
        weighted = {items: mass * np.exp(value(items) / GAMMA) for items, mass in grown.items()}
        exact = {items: mass / sum(weighted.values()) for items, mass in weighted.items()}
        assert set(kept) <= set(exact)
        for items, chance in exact.items():
            spread = np.sqrt(chance / 40_000)
            assert kept[items] / 40_000 == pytest.approx(chance, abs=6 * spread), items


def test_every_answer_keeps_the_rules_and_most_are_optimal():
    hits = []
    for seed in range(150):
        weights, rules = random_case(seed)
        if (best := optimum(weights, rules)) is not None:
            result = solve(Problem(weights, **rules), method="particle-filter")
            assert keeps_rules(indicator(result.selected, len(weights)), rules).all()
            hits.append(result.value == pytest.approx(best))
    assert np.mean(hits) > 0.9


@pytest.mark.parametrize("gamma", [1e-300, 1e-3])
def test_a_tiny_gamma_is_greedy_and_does_not_overflow(gamma):
    noise = np.random.default_rng(0).random((40, 40))
    weights, greedy = 1e12 * (noise + noise.T), [0]
    for _ in range(9):
        gain = weights.diagonal() + 2 * weights[greedy].sum(axis=0)
        gain[greedy] = -np.inf
        greedy.append(int(gain.argmax()))
    result = solve(Problem(weights, include=[0], max_size=10), method=ParticleFilter(5, 2, gamma))
    assert result.selected.tolist() == sorted(greedy)


def test_gamma_follows_the_paper():
    assert particle_filter.paper_gamma(Problem(WEIGHTS - 1, max_size=3)) == 2 * 3 * 1
    assert particle_filter.paper_gamma(Problem([0, 0, 4, 8, 9], max_size=2)) == 2 * 2 * 8
    assert particle_filter.paper_gamma(Problem([-1, 0], max_size=2)) == 2 * 2 * 1
    cliques = nx.disjoint_union(nx.complete_graph(150), nx.complete_graph(150))
    assert particle_filter.paper_gamma(Problem.from_graph(cliques, clique=True)) == 2 * 150 * 1


def test_a_budget_repeats_the_filter_and_a_seed_fixes_it():
    problem, settings = Problem(random_weights(60), max_size=8), ParticleFilter(3, 2)
    once = solve(problem, method=settings)
    longer = [solve(problem, method=settings, iterations=5000, threads=k) for k in (1, 2)]
    assert once.moves <= 8 * 3
    assert longer[0].value > once.value
    for a, b in itertools.pairwise(longer):
        assert (a.moves, a.selected.tolist()) == (5000, b.selected.tolist())


@pytest.mark.parametrize("settings", [{"particles": 0}, {"followers": 1.5}, {"gamma": -1.0}])
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        ParticleFilter(**settings)


def test_counts_may_be_whole_floats():
    result = solve(Problem(WEIGHTS), method=ParticleFilter(particles=1e2, followers=2.0))
    assert result.value == WEIGHTS.sum()


def test_too_many_particles_are_refused():
    with pytest.raises(InputError, match="past the limit"):
        solve(Problem([1, 2], max_size=1), method=ParticleFilter(10**9))
