import numpy as np
import pytest

from coterie import CoterieWarning, InputError
from coterie.parts import Dataset, evaluate
from detecting import detections


def row(*places):
    return [[20 * k, 0, 20 * k + 10, 10] for k in places]


DATASET = Dataset(["a", "b", "c"], [row(0, 1, 2), row(0), []], [["cat", "cat", "dog"], "dog", []])
FOUND = [
    detections(row(0, 1, 2, 5), [0.9, 0.8, 0.3, 0.1], ["cat", "dog", "dog", "cat"]),
    detections([], [], []),
    detections(row(0, 1), [0.6, 0.7], ["cat", "fox"]),
]


def test_counts_and_confusion_at_a_threshold():
    scored = evaluate(FOUND, DATASET, threshold=0.2)
    cats, dogs = scored.counts.values()
    assert (cats.true.tolist(), cats.found.tolist()) == ([2, 0, 0], [1, 0, 1])
    assert (cats.mae, cats.bias, dogs.mae, scored.count_mae) == pytest.approx(
        (2 / 3, 0, 2 / 3, 2 / 3)
    )
    assert scored.confusion.classes == ("cat", "dog", "fox")
    assert scored.confusion.matrix.tolist() == [[1, 1, 0, 0], [0, 1, 0, 1], [0] * 4, [1, 0, 1, 0]]
    assert evaluate(FOUND, DATASET).counts["dog"].found.tolist() == [1, 0, 0]
    assert evaluate(FOUND, DATASET, threshold=1).counts["cat"].bias == pytest.approx(-2 / 3)


def test_an_object_goes_to_its_own_class_before_a_better_detection_of_another():
    found = detections(row(0, 0, 0), [0.9, 0.6, 0.1], ["dog", "cat", "cat"])
    scored = evaluate([found], Dataset(["a"], [row(0)], "cat"))
    assert scored.confusion.matrix.tolist() == [[1, 0, 0], [0, 0, 0], [0, 1, 0]]


def test_crowds_are_counted_in_full_but_not_what_is_ignored():
    dataset = Dataset(["a"], [row(*range(150))], [7], [row(150)])
    scored = evaluate([detections(row(*range(151)), [0.4] * 151, [7] * 151)], dataset, threshold=0)
    assert (scored.counts[7].found.tolist(), scored.count_mae) == ([150], 0)
    assert scored.confusion.matrix.tolist() == [[150, 0], [0, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_the_matrix_agrees_with_precision_recall_and_counts(seed):
    random = np.random.default_rng(seed)

    def some(count):
        corners = random.integers(0, 12, (count, 2))
        return np.hstack([corners, corners + 12]), random.choice(["a", "b", "c"], count)

    boxes, classes = zip(*(some(8) for _ in range(6)), strict=True)
    dataset = Dataset(["unread.png"] * 6, boxes, classes, random.random((6, 8)) < 0.1)
    found = [detections(b, random.random(14), c) for b, c in (some(14) for _ in boxes)]
    scored = evaluate(found, dataset, threshold=0.3)
    matrix = scored.confusion.matrix
    assert (matrix[:3, :3] - np.diag(matrix.diagonal()[:3])).any()
    for k, (name, curve) in enumerate(scored.classes.items()):
        counted = scored.counts[name].found.sum()
        assert (matrix[k].sum(), matrix[:, k].sum()) == (curve.objects, counted)
        expected = matrix[k, k] / counted, matrix[k, k] / curve.objects
        assert curve.at(0.3) == pytest.approx(expected)


@pytest.mark.parametrize("threshold", [{"cat": 0.5}, 7, "high", float("nan"), None])
def test_bad_thresholds_are_refused(threshold):
    with pytest.raises(InputError, match="threshold: expected"):
        evaluate(FOUND, DATASET, threshold=threshold)


def test_detections_that_were_cut_at_low_thresholds_get_the_warning():
    with pytest.warns(CoterieWarning, match="0.10 or more"):
        evaluate(FOUND, DATASET, threshold=0.1)
