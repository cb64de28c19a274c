"""An HTTP client that is cheap enough to measure a hub from the same machine."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Self, TypeVar, cast

import httptools
import orjson

from loadtest.shapes import Json
from tests.harness.processes import Process
from tests.harness.site import AGENTS_TOKEN

Result = TypeVar("Result")


class Wire(asyncio.Protocol):
    @classmethod
    async def open(cls, server: Process, token: str = AGENTS_TOKEN) -> Self:
        _, wire = await asyncio.get_running_loop().create_connection(lambda: cls(token), "127.0.0.1", server.port)
        return wire

    def __init__(self, token: str) -> None:
        self._headers = f"HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer {token}\r\ncontent-length: ".encode()
        self._parser = httptools.HttpResponseParser(self)
        self._body: list[bytes] = []
        self._reply: asyncio.Future[tuple[int, bytes]] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_exception(error or ConnectionResetError())

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_body(self, chunk: bytes) -> None:
        self._body.append(chunk)

    def on_message_complete(self) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_result((self._parser.get_status_code(), b"".join(self._body)))
        self._body.clear()

    def send(self, method: str, path: str, body: Json | None = None) -> asyncio.Future[tuple[int, bytes]]:
        """Send a request, and return a future of the reply's status and body."""
        content = b"" if body is None else orjson.dumps(body)
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.write(
            b"%b %b %b%d\r\n\r\n%b" % (method.encode(), path.encode(), self._headers, len(content), content)
        )
        return self._reply

    async def ok(self, method: str, path: str, body: Json | None = None) -> Json:
        status, content = await self.send(method, path, body)
        assert status == 200, content
        return cast(Json, orjson.loads(content))


async def crowd(
    server: Process, work: Callable[[Wire, int], Awaitable[Result]], size: int = 32, token: str = AGENTS_TOKEN
) -> list[Result]:
    """Run `work(wire, caller)` on `size` connections at once. The callers are numbered from 0."""
    wires = [await Wire.open(server, token) for _ in range(size)]
    try:
        return await asyncio.gather(*(work(wire, caller) for caller, wire in enumerate(wires)))
    finally:
        for wire in wires:
            wire.transport.close()


async def each(
    server: Process, count: int, step: Callable[[Wire, int], Awaitable[object]], token: str = AGENTS_TOKEN
) -> None:
    """Run `step(wire, number)` for every number below `count`, shared among 32 callers."""

    async def work(wire: Wire, caller: int) -> None:
        for number in range(caller, count, 32):
            await step(wire, number)

    await crowd(server, work, token=token)


async def rate(server: Process, step: Callable[[Wire, int, int], Awaitable[object]], seconds: float) -> float:
    """How many times a second 32 callers complete `step(wire, caller, turn)`."""
    start = time.perf_counter()

    async def work(wire: Wire, caller: int) -> int:
        turn = 0
        while time.perf_counter() - start < seconds:
            await step(wire, caller, turn)
            turn += 1
        return turn

    return sum(await crowd(server, work)) / (time.perf_counter() - start)


async def milliseconds(awaitable: Awaitable[object]) -> float:
    start = time.perf_counter()
    await awaitable
    return (time.perf_counter() - start) * 1000
