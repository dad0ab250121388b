"""A user's script, which `installs` type-checks against the installed package and never runs."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import coterie
from coterie.formats import read_dataset, read_problem
from coterie.parts import Detections, PartDetector

problem = coterie.Problem([[0, 5], [5, 0]], names=["ana", "bo"], conflicts=[(0, 1)], max_size=1)
result = coterie.solve(problem, time_limit=1, callback=lambda best: best.value > 3)
assert_type(result.value, float)
assert_type(problem.value(result.selected), float)
assert_type(coterie.solve_distinct(read_problem("pairs.csv").problem, 3), list[coterie.Result])
coterie.solve(problem, time_limit="1")  # type: ignore[arg-type]

match = coterie.match_points(np.zeros((3, 2)), [[0.0, 1.0], [2.0, 3.0]], tolerance=0.1)
assert_type(match, coterie.Matching)
assert_type(match.pairs, NDArray[np.int64])

detector = PartDetector().fit(read_dataset("boxes.json"))
assert_type(detector.detect("photo.jpg"), Detections)
