import numpy as np
import pytest

from coterie import CoterieWarning, InfeasibleError, match_points
from planting import plant

SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("motion", ["translation", "rigid", "similarity", "deformable"])
def test_putative_matches_that_are_mostly_wrong(motion, dimension):
    case = plant(0, 80, 220, dimension, 0.001, motion=motion)
    wrong = np.random.default_rng(1).integers(300, size=(700, 2))
    candidates = np.vstack([wrong, case.pairs])
    match = match_points(*case[:2], tolerance=0.005, motion=motion, candidates=candidates)
    assert case.right(match) >= 76
    assert case.wrong(match) <= 2
    assert match.significant
    assert set(map(tuple, match.pairs)) <= set(map(tuple, candidates))


def test_candidates_lift_the_size_limit():
    case = plant(0, 6000, 14_000, 3, 0.001)
    partners = np.where(case.truth < 0, np.arange(20_000), case.truth)
    candidates = np.column_stack([np.arange(20_000), partners])
    match = match_points(*case[:2], tolerance=0.005, candidates=candidates)
    assert case.right(match) >= 5990


def test_a_long_list_of_candidates_still_restricts():
    case = plant(2, 20, 5, 2, 0.001)
    candidates = [(i, j) for i in range(25) for j in range(25) if i >= 3 or j != case.truth[i]]
    match = match_points(*case[:2], tolerance=0.005, candidates=candidates)
    assert match.pairs.tolist() == case.pairs[3:].tolist()


@pytest.mark.parametrize("turn", range(4))
def test_scores_or_a_pin_settle_a_symmetry(turn):
    expected = np.roll(np.arange(4), turn)
    scored = match_points(SQUARE, SQUARE, tolerance=0.01, scores=np.eye(4)[expected])
    pinned = match_points(SQUARE, SQUARE, tolerance=0.01, pinned={0: expected[0]})
    assert scored.labels.tolist() == pinned.labels.tolist() == expected.tolist()


def test_scores_choose_between_twins_and_repeats_keep_the_best():
    source = [[0, 0], [5, 0], [1, 3]]
    candidates = [(0, 0), (1, 1), (2, 2), (2, 3), (2, 3)]
    for scores, partner in [([0, 0, 2, 1, 1], 2), ([0, 0, 2, 1, 3], 3)]:
        match = match_points(
            source, [*source, [1, 3]], tolerance=0.1, candidates=candidates, scores=scores
        )
        assert match.labels.tolist() == [0, 1, partner]


@pytest.mark.parametrize("motion", ["rigid", "deformable"])
def test_forbidden_pairs_stay_out(motion):
    case = plant(3, 20, 0, 2, 0.001, motion=motion)
    match = match_points(*case[:2], tolerance=0.005, motion=motion, forbidden=case.pairs[:1])
    assert match.pairs.tolist() == case.pairs[1:].tolist()


def test_a_pin_that_does_not_fit_stays_and_spoils_nothing():
    case = plant(4, 15, 5, 2, 0.001)
    with pytest.warns(CoterieWarning, match="do not fit"):
        match = match_points(*case[:2], tolerance=0.005, pinned=[(0, case.truth[1])])
    assert match.pairs.tolist() == [[0, case.truth[1]], *case.pairs[2:].tolist()]
    assert match.residuals[0] > 0.005 > match.residuals[1:].max()
    assert match.transform == pytest.approx(case.transform, abs=0.005)


def test_a_pin_need_not_be_a_candidate():
    case = plant(5, 8, 0)
    match = match_points(
        *case[:2], tolerance=0.01, candidates=case.pairs[1:], pinned=case.pairs[:1]
    )
    assert match.labels.tolist() == case.truth.tolist()


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"pinned": [(0, 1), (0, 2)]}, "source point 0 is pinned to two"),
        ({"pinned": [(0, 1), (2, 1)]}, "target point 1 is pinned to two"),
        ({"pinned": [(0, 1)], "forbidden": [(0, 1)]}, r"\(0, 1\) is both pinned and forbidden"),
    ],
)
def test_rules_that_clash(rules, message):
    with pytest.raises(InfeasibleError, match=message):
        match_points(SQUARE, SQUARE, tolerance=0.1, **rules)
