"""Other people's file formats, read as problems. docs/formats.md describes each."""

from coterie.formats.reading import FORMATS, ProblemFile, read_problem

__all__ = ["FORMATS", "ProblemFile", "read_problem"]
