"""The hard rules of a problem. `rules` holds them together; each other module is a kind of rule."""

from coterie.problem.rules.rules import ARGUMENTS, STORED_KEYS, Rules
from coterie.problem.rules.sets import Sets

__all__ = ["ARGUMENTS", "STORED_KEYS", "Rules", "Sets"]
