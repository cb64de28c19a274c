"""Paces the reads whose reply can be megabytes, since nothing in the request says whether it will be."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from hub.api.connections import Connection
from hub.api.traffic import MIB, UNSENT_SHARE
from hub.api.turns import Capacity
from hub.base.errors import Refusal, Unavailable

LARGE_REPLY = MIB // 2
WAIT_S = 20
POLL_S = 0.02


class _CountedStream(StreamingResponse):
    """A stream that counts against the limit on unread replies, and frees its memory as soon as its client is gone."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection: Connection = scope["state"]["connection"]

        # Starlette would cancel the stream on a disconnect. That leaves its frames, and the batch in them, in a
        # reference cycle until a garbage collection.
        async def send_unless_gone(message: Message) -> None:
            await send(message)
            if connection.gone:
                raise ClientDisconnect

        with connection.counting_stream(), suppress(ClientDisconnect):
            await self.stream_response(send_unless_gone)


def _has_room(connection: Connection, *, streamed: bool) -> bool:
    unsent = connection.traffic.unsent
    own = unsent.of(connection.owner)
    if not streamed:
        return own <= UNSENT_SHARE
    # A stream is counted even while its client keeps up. If each caller could fill a share with streams, two busy
    # callers would reach the replica's limit and be cut off. So all of them use one share. Half a share more is kept
    # for callers who have nothing unread.
    return unsent.total <= (UNSENT_SHARE if own else UNSENT_SHARE * 3 // 2)


class Downloads:
    def __init__(self, at_once: int) -> None:
        self._building = Capacity(at_once)
        self._outage: Refusal | None = None

    async def serve(self, request: Request, build: Callable[[], Awaitable[Response]]) -> Response:
        """`build` may run again: a large reply is not kept while its caller has too much unread."""
        connection: Connection = request.scope["state"]["connection"]
        traffic, owner = connection.traffic, connection.owner
        response = await self._built(connection, build)
        streamed = isinstance(response, StreamingResponse)
        is_small = not streamed and len(response.body) < LARGE_REPLY
        if is_small or _has_room(connection, streamed=streamed):
            return response
        del response
        # A heavy request would keep its room from others while it waited.
        if "weight" not in request.scope:
            deadline = traffic.now + WAIT_S
            async with traffic.downloads[owner]:
                while traffic.now < deadline:
                    if _has_room(connection, streamed=streamed):
                        response = await self._built(connection, build)
                        # Other callers may have taken the room meanwhile.
                        if _has_room(connection, streamed=streamed):
                            return response
                        del response
                    await asyncio.sleep(POLL_S)
        raise Unavailable("too many large replies are still unread")

    async def _built(self, connection: Connection, build: Callable[[], Awaitable[Response]]) -> Response:
        earlier = self._outage
        await self._building.acquire(connection.owner, 1)
        try:
            if connection.gone:
                raise ClientDisconnect
            # An outage takes seconds to find out. Those who stood in line meanwhile are not made to wait for it again.
            if self._outage and self._outage is not earlier:
                raise _copy(self._outage)
            try:
                response = await build()
            except Refusal as refusal:
                # Only some reads need the history database, so its outage says nothing of the next.
                if refusal.status == 503 and refusal.code != "history_unavailable":
                    self._outage = _copy(refusal)
                raise
        finally:
            self._building.release(1)
        if isinstance(response, StreamingResponse):
            return _CountedStream(response.body_iterator, response.status_code, response.headers)
        return response


def _copy(refusal: Refusal) -> Refusal:
    """Without its traceback, which holds a request."""
    return Refusal(refusal.status, refusal.code, refusal.message, **refusal.details)


FILES = Downloads(at_once=4)
MISSIONS = Downloads(at_once=8)
LISTS = Downloads(at_once=32)
# These render a mission's markdown.
PAGES = Downloads(at_once=2)
