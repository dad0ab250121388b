"""Other people's file formats, read as problems. docs/formats.md describes each."""

from coterie.formats.reading import ProblemFile, read_problem

__all__ = ["ProblemFile", "read_problem"]
