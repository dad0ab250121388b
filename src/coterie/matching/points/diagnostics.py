"""Warnings about a match that is probably not what its caller meant."""

import logging
from dataclasses import replace

import numpy as np

from coterie.matching.points.hypotheses import Hypothesis
from coterie.matching.points.refinement import extend

_FREER = {"translation": ("rigid", "similarity"), "rigid": ("similarity",)}

_GROWTH, _MORE = 1.5, 5
"""A freer motion is pointed out if it has so many times the pairs, and so many more."""

_DRIFT = 0.2
_NAMED = 5

_log = logging.getLogger("coterie")


def warn_of_missed_pins(found: Hypothesis) -> None:
    pinned = found.sets.candidates.pinned
    missed = pinned[~np.isin(pinned[:, 0], found.match.pairs[:, 0])].tolist()
    if missed:
        _log.warning(
            "Pinned pairs that do not fit the motion of the others stay in the match, with "
            "residuals over the tolerance. By position from 0: %s%s",
            ", ".join(str(tuple(pair)) for pair in missed[:_NAMED]),
            ", ..." * (len(missed) > _NAMED),
        )


def warn_of_drift(found: Hypothesis, *, mirror: bool) -> None:
    """Under a small error of scale or angle, a stricter motion fits one patch significantly.

    So does a half turn fit the level part of a survey whose east and north are exchanged.
    """
    sets, count = found.sets, len(found.match.pairs)
    enough = max(_GROWTH * count, count + _MORE)
    if not found.significant or enough > min(len(sets.source), len(sets.target)):
        return
    for motion in _FREER.get(sets.motion, ()):
        freer = extend(replace(sets, motion=motion), found.match.pairs)
        scale = float(np.linalg.norm(np.asarray(freer.matrix)[0]))
        if len(freer.pairs) >= enough and abs(scale - 1) < _DRIFT:
            _log.warning(
                'The match holds only locally. Try the motion "%s", which has %d pairs in place '
                "of %d%s.",
                motion,
                len(freer.pairs),
                count,
                f" at a scale of {scale:.5g}" * (motion == "similarity"),
            )
            return
    if not mirror and sets.dimension == 3 and sets.motion in ("rigid", "similarity"):
        mirrored = len(extend(sets.in_mirror(), found.match.pairs).pairs)
        if mirrored >= enough:
            message = "A mirror image has %d pairs in place of %d. Are two axes exchanged?"
            _log.warning(message, mirrored, count)
