"""The hard rules of a problem. `rules` holds them together; each other module is a kind of rule."""

from coterie.problem.rules.inequalities import Inequalities
from coterie.problem.rules.rules import LINEAR, STORED_KEYS, Rules
from coterie.problem.rules.sets import Sets

__all__ = ["LINEAR", "STORED_KEYS", "Inequalities", "Rules", "Sets"]
