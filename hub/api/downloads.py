"""Paces the reads whose reply can be megabytes, since nothing in the request says whether it will be."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from hub.api.connections import Connection
from hub.api.traffic import MIB, UNSENT_SHARE
from hub.api.turns import Capacity
from hub.base.errors import Refusal, Unavailable

LARGE_REPLY = MIB // 2
WAIT_S = 20
POLL_S = 0.02


class Downloads:
    def __init__(self, at_once: int) -> None:
        self._building = Capacity(at_once)
        self._outage: Refusal | None = None

    async def serve(self, request: Request, build: Callable[[], Awaitable[Response]]) -> Response:
        """`build` may run twice: a large reply is not kept while its caller has too much unread."""
        connection: Connection = request.scope["state"]["connection"]
        traffic, owner = connection.traffic, connection.owner
        response = await self._built(connection, build)
        if len(getattr(response, "body", b"")) < LARGE_REPLY or traffic.unsent.of(owner) <= UNSENT_SHARE:
            return response
        del response
        # A heavy request would keep its room from others while it waited.
        deadline = traffic.now + (0 if "weight" in request.scope else WAIT_S)
        if deadline > traffic.now:
            async with traffic.downloads[owner]:
                while traffic.now < deadline:
                    if traffic.unsent.of(owner) <= UNSENT_SHARE:
                        return await self._built(connection, build)
                    await asyncio.sleep(POLL_S)
        raise Unavailable("too many large replies to this token are still unread")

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
                return await build()
            except Refusal as refusal:
                if refusal.status == 503:
                    self._outage = _copy(refusal)
                raise
        finally:
            self._building.release(1)


def _copy(refusal: Refusal) -> Refusal:
    """Without its traceback, which holds a request."""
    return Refusal(refusal.status, refusal.code, refusal.message, **refusal.details)


FILES = Downloads(at_once=4)
MISSIONS = Downloads(at_once=8)
# These render a mission's markdown.
PAGES = Downloads(at_once=2)
