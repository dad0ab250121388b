"""The best explanations of a scene, one for each motion."""

from coterie.matching.points.found import Found
from coterie.matching.points.ties import as_good, differ, large_enough, no_worse

_KEPT = 6


class Finalists:
    def __init__(self) -> None:
        self.best: Found | None = None
        self.others: list[Found] = []
        """The runners-up, best first."""

    def offer(self, found: Found, margin: float = 0.0) -> None:
        """Its value must exceed the best's by `margin` to take the lead."""
        if (best := self.best) is None or found.beats(best, margin):
            others = [*self.others, best] if best else []
            self.best = best = found
            others = [other for other in others if _rivals(other, best)]
        elif _rivals(found, best):
            same = [other for other in self.others if not differ(other, found)]
            if any(other.merit >= found.merit for other in same):
                return
            others = [*(other for other in self.others if other not in same), found]
        else:
            return
        others.sort(key=lambda other: other.merit, reverse=True)
        # A tie goes to the smallest turn, so that one must not drop out.
        upright = min(others, key=lambda other: other.turn, default=None)
        self.others = [other for k, other in enumerate(others) if k < _KEPT or other is upright]

    def outcome(self) -> tuple[Found, Found | None]:
        """The best explanation, and one with another motion that the data cannot tell from it."""
        assert self.best is not None
        best, everyone = self.best, [self.best, *self.others]
        if not best.telling:
            return best, None
        # In a large pattern, noise in the values outweighs the one point that is its key.
        for other in self.others:
            if as_good(other, best) and not as_good(best, other):
                best = other
        equals = [other for other in everyone if other is best or as_good(other, best)]
        tied = [best, *(other for other in equals if other is not best and no_worse(other, best))]
        best = min(tied, key=lambda other: other.turn)
        return best, next((other for other in equals if other is not best), None)


def _rivals(found: Found, best: Found) -> bool:
    return large_enough(found, best) and differ(best, found)
