"""The answers of ``coterie solve --top``."""

import json

from coterie.cli.answers import Answer


def ranked_json(answers: list[Answer]) -> str:
    """The best answer's object, as without ``--top``, which also lists them all."""
    objects = [answer.as_object() for answer in answers]
    return json.dumps({**objects[0], "answers": objects})


def ranked_lines(answers: list[Answer], wanted: int) -> list[str]:
    lines = []
    for rank, answer in enumerate(answers, 1):
        lines += ["", f"Answer {rank} of {len(answers)}", *answer.as_lines(None)]
    if len(answers) < wanted:
        lines += ["", f"No further answer was found, of the {wanted} asked for."]
    return lines[1:]
