"""Warnings about a match that meets its arguments, but suggests that they should be others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from coterie._base.errors import Argument, CoterieWarning
from coterie.matching.points.hypotheses import Hypothesis
from coterie.matching.points.refinement import extend

_FREER = {"translation": ("rigid", "similarity"), "rigid": ("similarity",)}

_GROWTH, _MORE = 1.5, 5
"""A freer motion is pointed out if it has so many times the pairs, and so many more."""

_DRIFT = 0.2
_LISTED = 5


def missed_pins(found: Hypothesis) -> Iterator[CoterieWarning]:
    pinned, sides = found.sets.candidates.pinned, found.sets.candidates.sides
    if missed := pinned[~np.isin(pinned[:, 0], found.match.pairs[:, 0])].tolist():
        yield CoterieWarning(
            "Pinned pairs that do not fit the motion of the others stay in the match, with "
            f"residuals over the tolerance{'' if sides.named else '. By position from 0'}: "
            + ", ".join(map(sides.shown, missed[:_LISTED]))
            + ", ..." * (len(missed) > _LISTED)
        )


def freer_motion(found: Hypothesis, *, mirror: bool) -> Iterator[CoterieWarning]:
    """Under a small error of scale or angle, a stricter motion fits one patch significantly.

    Likewise, a half turn fits the level part of a survey whose east and north are exchanged.
    """
    sets, count = found.sets, len(found.match.pairs)
    enough = max(_GROWTH * count, count + _MORE)
    if not found.significant or enough > min(len(sets.source), len(sets.target)):
        return
    for motion in _FREER.get(sets.motion, ()):
        freer = extend(replace(sets, motion=motion), found.match.pairs)
        scale = float(np.linalg.norm(np.asarray(freer.matrix)[0]))
        if len(freer.pairs) >= enough and abs(scale - 1) < _DRIFT:
            scaled = f" at a scale of {scale:.5g}" * (motion == "similarity")
            yield CoterieWarning(
                "The match holds only locally. Try ",
                Argument("motion", motion),
                f", which has {len(freer.pairs)} pairs in place of {count}{scaled}.",
            )
            return
    if not mirror and sets.dimension == 3 and sets.motion in ("rigid", "similarity"):
        mirrored = len(extend(sets.in_mirror(), found.match.pairs).pairs)
        if mirrored >= enough:
            yield CoterieWarning(
                f"A mirror image has {mirrored} pairs in place of {count}. If two axes are "
                "exchanged, pass ",
                Argument("mirror", True),
                ".",
            )
