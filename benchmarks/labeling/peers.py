"""pygmtools, called the same way in every table."""

import numpy as np
import pygmtools


def rrwm(affinities: np.ndarray) -> np.ndarray:
    """Labels for [source, source, target, target] affinities: RRWM, then IPFP from its answer."""
    rows, _, columns, _ = affinities.shape
    # pygmtools numbers its pairs column by column.
    matrix = affinities.transpose(2, 0, 3, 1).reshape(rows * columns, -1)
    batch = matrix[None], np.array([rows]), np.array([columns])
    soft = pygmtools.rrwm(*batch, backend="numpy")
    with np.errstate(divide="ignore", invalid="ignore"):
        refined = pygmtools.ipfp(*batch, x0=soft, backend="numpy")
    answers = [pygmtools.hungarian(np.nan_to_num(x[0]), backend="numpy") for x in (soft, refined)]
    best = max(answers, key=lambda x: x.ravel("F") @ matrix @ x.ravel("F"))
    return np.where(best.any(axis=1), best.argmax(axis=1), -1)
