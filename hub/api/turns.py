"""Queues in which callers alternate, so that one with many requests does not make the others wait behind them all."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary


class Lines:
    """A lock for each line, which exists while someone stands in that line."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, line: Hashable) -> asyncio.Lock:
        return self._locks.setdefault(line, asyncio.Lock())


class Turns:
    """A lock that the first of each line gets in rotation."""

    def __init__(self) -> None:
        self._lines = Lines()
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def take(self, line: Hashable) -> AsyncIterator[None]:
        async with self._lines[line], self._turn:
            yield


class Capacity:
    """A semaphore of which each request takes its own amount."""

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
