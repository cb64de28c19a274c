"""An HTTP client that is cheap enough to measure a hub from the same machine."""

import asyncio
import time

import httptools
import orjson

from tests.harness.site import AGENTS_TOKEN


class Wire(asyncio.Protocol):
    @classmethod
    async def open(cls, server, token=AGENTS_TOKEN):
        _, wire = await asyncio.get_running_loop().create_connection(lambda: cls(token), "127.0.0.1", server.port)
        return wire

    def __init__(self, token):
        self._headers = f"HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer {token}\r\ncontent-length: ".encode()
        self._parser = httptools.HttpResponseParser(self)
        self._body = []
        self._reply = None

    def connection_made(self, transport):
        self.transport = transport

    def connection_lost(self, error):
        if self._reply and not self._reply.done():
            self._reply.set_exception(error or ConnectionResetError())

    def data_received(self, data):
        self._parser.feed_data(data)

    def on_body(self, chunk):
        self._body.append(chunk)

    def on_message_complete(self):
        if not self._reply.done():
            self._reply.set_result((self._parser.get_status_code(), b"".join(self._body)))
        self._body.clear()

    def send(self, method, path, body=None):
        """A future of the status and the bytes."""
        content = b"" if body is None else orjson.dumps(body)
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.write(
            b"%b %b %b%d\r\n\r\n%b" % (method.encode(), path.encode(), self._headers, len(content), content)
        )
        return self._reply

    async def ok(self, method, path, body=None):
        status, content = await self.send(method, path, body)
        assert status == 200, content
        return orjson.loads(content)


async def crowd(server, work, size=32, token=AGENTS_TOKEN):
    """Run `work(wire, lane)` on so many connections at once."""
    wires = [await Wire.open(server, token) for _ in range(size)]
    try:
        return await asyncio.gather(*(work(wire, lane) for lane, wire in enumerate(wires)))
    finally:
        for wire in wires:
            wire.transport.close()


async def each(server, count, step, token=AGENTS_TOKEN):
    """Run `step(wire, number)` for every number below `count`."""

    async def work(wire, lane):
        for number in range(lane, count, 32):
            await step(wire, number)

    await crowd(server, work, token=token)


async def rate(server, step, seconds):
    """How many times a second 32 callers complete `step(wire, lane, turn)`."""
    start = time.perf_counter()

    async def work(wire, lane):
        turn = 0
        while time.perf_counter() - start < seconds:
            await step(wire, lane, turn)
            turn += 1
        return turn

    return sum(await crowd(server, work)) / (time.perf_counter() - start)


async def milliseconds(awaitable):
    start = time.perf_counter()
    await awaitable
    return (time.perf_counter() - start) * 1000
