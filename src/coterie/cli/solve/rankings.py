"""The answers of ``coterie solve --top``."""

import json

from coterie.cli.solve.answers import Answer


def ranked_json(answers: list[Answer], *, complete: bool) -> str:
    """The best answer's object, as without ``--top``, which also lists them all."""
    objects = [answer.as_object() for answer in answers]
    return json.dumps({**objects[0], "answers": objects, "complete": complete})


def ranked_lines(
    answers: list[Answer], wanted: int, *, complete: bool, explained: bool
) -> list[str]:
    """`complete` says that there is proved to be no further answer."""
    lines = []
    for rank, answer in enumerate(answers, 1):
        lines += ["", f"Answer {rank} of {len(answers)}", *answer.as_lines(None)]
    if explained and len(answers) > 1:
        lines += ["", "A replacement keeps the rules, but may lead to or near another answer."]
    if len(answers) < wanted:
        verdict = "exists" if complete else "was found"
        lines += ["", f"No further answer {verdict}, of the {wanted} asked for."]
    return lines[1:]
