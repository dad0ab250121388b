"""``coterie solve`` with ``--top``, ``--explain`` and ``--method exact``."""

import pytest

TEAM = ["examples/pairs.csv", "--items", "examples/people.csv", "--size", 4, "--include", "Ana"]


def test_top_lists_answers_that_differ(answer):
    found = answer(*TEAM, "--top", 3, "--min-difference", 4, "--method", "exact")
    first, second, third = found.pop("answers")
    assert (found.pop("complete"), found.pop("warnings")) == (False, [])
    assert first == found and first["selected"] == answer(*TEAM)["selected"]
    assert first["objective"] >= second["objective"] >= third["objective"]
    assert len({*first["selected"]} ^ {*second["selected"]}) >= 4


def test_a_short_list_says_so(run, answer):
    assert answer(*TEAM, "--top", 2, "--min-difference", 7)["complete"] is True
    lines = run("solve", *TEAM, "--top", 2, "--min-difference", 7).out.splitlines()
    assert lines[0] == "Answer 1 of 1" and lines[-1].startswith("No further answer exists")


def test_a_list_that_was_cut_short_does_not_claim_to_be_all(run):
    lines = run("solve", *TEAM, "--top", 3, "--time-limit", 1e-9).out.splitlines()
    assert lines[-1].startswith("No further answer was found")


def test_explain_as_text_and_json(run, answer):
    rows = [line.split() for line in run("solve", *TEAM, "--explain").out.splitlines()]
    assert ["Ana", "10", "-", "-"] in rows and ["Hana", "12", "Gus", "-3"] in rows
    ana, *_, hana = answer(*TEAM, "--explain")["contributions"]
    assert ana == {"item": "Ana", "contribution": 10, "replacement": None, "change": None}
    assert hana == {"item": "Hana", "contribution": 12, "replacement": "Gus", "change": -3}


def test_a_minimised_file_is_explained_in_costs(answer, folder):
    (folder / "one.dd").write_text("p 1 2 2 0\na 0 0 0 -5\na 1 0 1 -3\n")
    found = answer("one.dd", "--top", 2, "--explain")
    assert [own["objective"] for own in found["answers"]] == [-5, -3]
    assert found["contributions"] == [
        {"item": 0, "contribution": -5, "replacement": 1, "change": 2}
    ]


@pytest.mark.parametrize(
    ("flags", "blamed"),
    [
        (["--top", 0], "--top"),
        (["--min-difference", 2], "--min-difference needs --top"),
        (["--top", 2, "--min-difference", 0], "--min-difference"),
        (["--top", 2, "--target", 5], "--target"),
        (["--top", 2, "--method", "particle-filter"], "--method"),
    ],
)
def test_bad_flags_are_named(run, flags, blamed):
    ran = run("solve", *TEAM, *flags)
    assert ran.code == 2 and ran.errors[0].startswith(f"coterie: {blamed}")
