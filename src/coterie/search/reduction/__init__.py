"""Exact reductions: what can be decided without a search, and how to undo that afterwards.

They apply to sparse problems whose only rules are conflicts, small groups, inclusions and
exclusions. An item that cannot gain is out, and one that outweighs all it could cost is in. An item
with one or two neighbours is replaced by what its best choice adds to their scores and their pair.
Independent sets are also folded, and lose dominated items. Components of up to 32 items are
enumerated.
"""
