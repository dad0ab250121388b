"""Other people's file formats: problems, and boxes on images."""

from coterie.formats.datasets import read_dataset
from coterie.formats.reading import read_problem
from coterie.formats.source import ProblemFile

__all__ = ["ProblemFile", "read_dataset", "read_problem"]
