from types import SimpleNamespace

import pytest

from coterie.cli.detector.learn import advice, estimate_lines


def scoring(ap, objects=30):
    return SimpleNamespace(classes={"cat": SimpleNamespace(ap50=ap, objects=objects)})


@pytest.mark.parametrize(
    ("descriptor", "ap", "hog", "expected"),
    [
        ("hog", 0.9, None, []),
        ("hog", 0.6, None, ["--descriptor dinov2"]),
        ("hog", 0.3, None, ["is poor", "--descriptor dinov2"]),
        ("dinov2", 0.6, 0.65, []),
        ("dinov2", 0.4, 0.8, ["is poor", 'hog serves "cat" better: its estimate is 0.80']),
    ],
)
def test_advice_follows_the_estimate(descriptor, ap, hog, expected):
    lines = advice(scoring(ap), descriptor, lambda: scoring(hog))
    assert all(part in line for part, line in zip(expected, lines, strict=True))


def test_every_class_gets_a_line():
    cat, dog = estimate_lines(["cat", "dog"], scoring(0.8, objects=9))
    assert cat == "cat: estimated AP 0.80, from 9 held-out objects at IoU 0.5, which is rough"
    assert dog.startswith("dog: too few boxes to estimate")
