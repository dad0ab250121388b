"""How a search of embeddings spends its moves. It follows from sizes alone, never from a clock."""

import math
from collections.abc import Iterator

ROUND_MOVES = 15_000
CHECK_MOVES = 2_000

_WIDEST_LAP = 8


class MoveBudget:
    """The moves that are left. The rounds of a lap all start from the best selection so far."""

    def __init__(self, moves: int | None, slots: int) -> None:
        self._left: float = moves or math.inf
        # With a count of moves, the answer must not depend on who makes them.
        narrow = max(2, self._left / ROUND_MOVES / 8)
        self._width = slots if self._left == math.inf else int(min(narrow, _WIDEST_LAP))

    def take(self, moves: int) -> int:
        """These moves, or those that are left."""
        moves = int(min(moves, self._left))
        self._left -= moves
        return moves

    def opening(self) -> int:
        """Moves for the first shortlist, which leave most of even a small budget for the rounds."""
        return self.take(int(min(ROUND_MOVES, self._left / 4)))

    def laps(self) -> Iterator[list[int]]:
        """The moves of each round of each lap."""
        while self._left:
            each = math.ceil(min(ROUND_MOVES, self._left / self._width))
            yield [moves for _ in range(self._width) if (moves := self.take(each))]
