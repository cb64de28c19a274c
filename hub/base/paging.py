from collections.abc import AsyncIterator, Callable
from typing import Any, Generic, TypeVar

Record = TypeVar("Record")

# How many records one script reads, so that no list stalls Redis.
BATCH = 200


class Page(Generic[Record]):
    """A list that is read in batches. Once it has been read, `next_cursor` says whether more follows.

    `read` is given a batch size and yields batches of (cursor, record).
    """

    def __init__(self, read: Callable[[int], AsyncIterator[list[tuple[str, Record]]]], limit: int | None) -> None:
        self._read = read
        self.limit = limit
        self.next_cursor: str | None = None

    async def batches(self) -> AsyncIterator[list[Record]]:
        room, last = self.limit, None
        async for batch in self._read(BATCH if room is None else min(BATCH, room + 1)):
            if taken := batch[:room]:
                last = taken[-1][0]
                yield [record for _, record in taken]
            if len(taken) < len(batch):
                self.next_cursor = last
                return
            if room is not None:
                room -= len(taken)

    async def all(self) -> list[Record]:
        return [record async for batch in self.batches() for record in batch]


class WithPages(dict[str, Any]):
    """A record of which some fields are a `Page`."""
