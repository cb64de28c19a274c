"""Queues in which callers alternate, so that one with many requests does not make the others wait behind them all."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class Lines:
    """One lock for each line, which is a queue with a name. A lock exists only while someone is in its line."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, line: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(line, asyncio.Lock())


class Turns:
    """A lock that goes in rotation to the first waiter of each line."""

    def __init__(self) -> None:
        self._lines = Lines()
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def take(self, line: Hashable) -> AsyncIterator[None]:
        async with self._lines[line], self._turn:
            yield


class Capacity:
    """A semaphore from which each request takes as much as it needs."""

    def __init__(self, amount: int) -> None:
        self._free = amount
        self._turns = Turns()
        self._freed = asyncio.Event()

    async def acquire(self, line: Hashable, amount: int) -> None:
        async with self._turns.take(line):
            while self._free < amount:
                self._freed.clear()
                await self._freed.wait()
            self._free -= amount

    def release(self, amount: int) -> None:
        self._free += amount
        self._freed.set()
