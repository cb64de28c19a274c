"""Reads a request's body. A heavy body (see `costs`) waits until the replica has the memory to work on it."""

import asyncio
import time
from contextlib import suppress

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import Message

from hub.api.connections import Connection, full
from hub.api.costs import SMALL_REQUEST_LIMIT, Cost
from hub.api.traffic import ARRIVING_LIMIT, MIB
from hub.base.errors import Refusal

# Once arriving requests hold this much, large bodies take turns to be read. Read side by side, they could fill the
# memory before any had finished.
CROWDED = ARRIVING_LIMIT // 4
# A body loses its turn once it falls TURN_S behind this speed, so a slow client holds nobody up.
TURN_BYTES_A_SECOND = 4 * MIB
TURN_S = 0.1
STEP_S = 0.02


async def read_body(request: Request, declared: int, cost: Cost) -> bytes:
    """Read the body. If it is heavy, `scope["weight"]` is the memory reserved for it, which `give_back_room` frees."""
    if declared > cost.limit:
        raise cost.too_large()
    message = await request.receive()
    body: bytes = message.get("body", b"")
    is_whole = message["type"] == "http.request" and not message["more_body"]
    if is_whole and len(body) <= cost.limit and not cost.weight(body):
        return body
    upload = _Upload(request, cost)
    upload.add(message)
    del message, body
    return await upload.finish()


def give_back_room(request: Request) -> None:
    if weight := request.scope.pop("weight", 0):
        request.scope["state"]["connection"].traffic.working.release(weight)


def must_be_able_to_wait(request: HTTPConnection) -> None:
    """Refuse a call that may not stay open, since it would keep its connection and reserved memory from others."""
    if "weight" in request.scope:
        raise Refusal(413, "too_large", "the request is too large for a call that waits; send only what the call takes")
    if request.scope["state"]["connection"].traffic.surplus > 0:
        raise full()


class _Upload:
    def __init__(self, request: Request, cost: Cost) -> None:
        self._request = request
        self._cost = cost
        self._connection: Connection = request.scope["state"]["connection"]
        self._traffic = self._connection.traffic
        self._body = self._connection.upload
        self._more = True

    def add(self, message: Message) -> None:
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self._body += message["body"]
        self._more = message["more_body"]
        if len(self._body) > self._cost.limit:
            raise self._cost.too_large()

    async def finish(self) -> bytes:
        try:
            while self._more:
                self.add(await self._request.receive())
                if self._more and len(self._body) > SMALL_REQUEST_LIMIT and self._traffic.arriving.total > CROWDED:
                    self._connection.awaits_turn = True
                    async with self._traffic.uploads.take(self._connection.owner):
                        self._connection.awaits_turn = False
                        await self._read_while_fast()
                        if not self._more:
                            # Wait for memory before giving up the turn, so that bodies are read no faster than they are
                            # worked on.
                            return await self._admitted()
            return await self._admitted()
        finally:
            self._connection.awaits_turn = False

    async def _read_while_fast(self) -> None:
        patience = TURN_S
        while self._more and patience > 0:
            start, before = time.monotonic(), len(self._body)
            with suppress(TimeoutError):
                async with asyncio.timeout(STEP_S):
                    self.add(await self._request.receive())
            # Time beyond STEP_S was spent by a busy replica, so it does not count against the client.
            spent = min(time.monotonic() - start, STEP_S)
            patience = min(TURN_S, patience - spent + (len(self._body) - before) / TURN_BYTES_A_SECOND)

    async def _admitted(self) -> bytes:
        connection = self._connection
        if weight := self._cost.weight(self._body):
            connection.awaits_turn = True
            # Smaller bodies, such as notes, queue apart, so that they do not wait behind the same token's attachments.
            await self._traffic.working.acquire((connection.owner, weight > 8 * MIB), weight)
            self._request.scope["weight"] = weight
        if connection.gone:
            raise ClientDisconnect
        body = bytes(self._body)
        self._body.clear()
        connection.awaits_turn = False
        connection.count_arriving()
        return body
