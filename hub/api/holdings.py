"""Counts the memory that connections hold, and drops some of them when the total is over the limit."""

import time
from typing import NamedTuple, Protocol


class Holder(Protocol):
    # The credential that its bytes count against. All connections that have shown no credential share "".
    owner: str

    @property
    def held_up(self) -> bool:
        """Whether the connection is waiting for the hub, rather than the hub for the client."""

    def drop(self) -> None:
        """Free what it holds, and end the connection."""


class _Holding(NamedTuple):
    owner: str
    size: int
    since: float


class Holdings:
    """Over the limit, the owner that holds most loses connections, so one caller cannot push out the others."""

    def __init__(self, limit: int) -> None:
        self.total = 0
        self._limit = limit
        self._holdings: dict[Holder, _Holding] = {}
        self._totals: dict[str, int] = {}

    def of(self, owner: str) -> int:
        return self._totals.get(owner, 0)

    def hold(self, holder: Holder, size: int) -> None:
        """Record what `holder` holds now. This may drop it, or others."""
        self.release(holder)
        self._holdings[holder] = _Holding(holder.owner, size, time.monotonic())
        self._totals[holder.owner] = self.of(holder.owner) + size
        self.total += size
        while self.total > self._limit:
            self._make_room()

    def release(self, holder: Holder) -> None:
        if holding := self._holdings.pop(holder, None):
            self.total -= holding.size
            if left := self._totals.pop(holding.owner) - holding.size:
                self._totals[holding.owner] = left

    def _make_room(self) -> None:
        owner, now = max(self._totals, key=self.of), time.monotonic()

        def waste(holder: Holder) -> tuple[bool, float]:
            holding = self._holdings[holder]
            return not holder.held_up, holding.size * (now - holding.since)

        suspects = sorted((holder for holder, holding in self._holdings.items() if holding.owner == owner), key=waste)
        # Free a little more than is needed, so that the next arrivals do not each cause another sort.
        while suspects and self.total > self._limit * 31 // 32:
            self.release(worst := suspects.pop())
            worst.drop()
