"""Why rules cannot all hold: a few of them that clash, as data and as a sentence."""

from coterie.search.analysis.clashes.shrinking import explained

__all__ = ["explained"]
