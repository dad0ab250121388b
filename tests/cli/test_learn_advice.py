from types import SimpleNamespace

import pytest

from coterie.cli.detector.learn import advice, estimate_lines


def scoring(ap, objects=30):
    curve = SimpleNamespace(ap50=ap, objects=objects, at=lambda _: (0.9, 0.75))
    return SimpleNamespace(classes={"cat": curve}, threshold=0.5)


@pytest.mark.parametrize(
    ("pretrained", "ap", "expected"),
    [
        (False, 0.9, []),
        (False, 0.6, ["--descriptor deep"]),
        (False, 0.3, ["is poor", "--descriptor deep"]),
        (True, 0.6, []),
        (True, 0.4, ["is poor"]),
    ],
)
def test_advice_follows_the_estimate(pretrained, ap, expected):
    lines = advice(scoring(ap), pretrained=pretrained)
    assert all(part in line for part, line in zip(expected, lines, strict=True))


def test_every_class_gets_a_line():
    cat, dog = estimate_lines(["cat", "dog"], scoring(0.8, objects=9))
    assert cat == (
        "cat: estimated AP 0.80, precision 0.90, recall 0.75, "
        "from 9 held-out objects at IoU 0.5, which is rough"
    )
    assert dog.startswith("dog: too few boxes to estimate")
