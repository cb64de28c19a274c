"""The boardroom's WebSockets. A room's state is all in Redis, so its members may use different replicas."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import orjson
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from hub.api.admission import Access
from hub.api.replies import refusal_response
from hub.api.uploads import must_be_able_to_wait
from hub.base.errors import Invalid, Refusal, Unavailable
from hub.base.process import together
from hub.base.services import Services
from hub.base.settings import Settings
from hub.boardroom import frames
from hub.boardroom.frames import Frame
from hub.boardroom.models import Action, Watching, WithKey
from hub.boardroom.relay import Listener, Relay
from hub.boardroom.store import HISTORY, RoomEntry, Rooms
from hub.tokens.admission import Admission

FRAME_BYTES = 64 * 1024
# A larger frame is not even read: the socket is closed.
SOCKET_BYTES = 1024 * 1024
FRAMES_A_SECOND = 10
BURST = 20
RETRY_S = 0.5


async def _send(socket: WebSocket, *some: Frame) -> None:
    for frame in some:
        if socket.application_state is WebSocketState.DISCONNECTED:
            raise WebSocketDisconnect
        await socket.send_text(orjson.dumps(frame).decode())


async def _relay(socket: WebSocket, listener: Listener, *, with_changes: bool = False) -> None:
    while True:
        await listener.wait()
        try:
            events = await listener.take()
            await _send(socket, *events)
            if with_changes and not events:
                await _send(socket, {"type": "room_changed"})
        except Unavailable:
            await asyncio.sleep(RETRY_S)


def _action(data: bytes) -> Action:
    if len(data) > FRAME_BYTES:
        raise Invalid("frame", "is over the limit of 64 KiB")
    with suppress(orjson.JSONDecodeError):
        if isinstance(fields := orjson.loads(data.removeprefix("\ufeff".encode())), dict):
            return Action.parse(fields)
    raise Invalid("frame", "should be one JSON object, with a type")


async def _next_frame(socket: WebSocket) -> bytes | None:
    """None once the socket has closed. A frame over the limit is cut short, as only its size matters."""
    if (message := await socket.receive())["type"] == "websocket.disconnect":
        return None
    data: bytes = message.get("bytes") or (message.get("text") or "").encode()
    return data[: FRAME_BYTES + 1]


async def _listen(socket: WebSocket, act: Callable[[Action], Awaitable[None]]) -> None:
    allowance, counted_at = float(BURST), time.monotonic()
    while (frame := await _next_frame(socket)) is not None:
        now = time.monotonic()
        allowance, counted_at = min(BURST, allowance + (now - counted_at) * FRAMES_A_SECOND) - 1, now
        try:
            if allowance < 0:
                # Reading slowly pushes back on the sender, so a flood costs the replica little.
                await asyncio.sleep(1 / FRAMES_A_SECOND / 2)
                allowance = 0
                raise Invalid("frame", f"is over the limit of {FRAMES_A_SECOND} a second, and was dropped")
            await act(_action(frame))
        except Refusal as refusal:
            await _send(socket, frames.error(refusal.message) | {"code": refusal.code})
        del frame


async def _every(seconds: float, check: Callable[[], Awaitable[object]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        with suppress(Unavailable):
            await check()


async def serve_agent(socket: WebSocket, services: Services) -> None:
    caller, rooms, presence_s = (
        await services.get(Admission).admit(socket, Access.SEAT),
        services.get(Rooms),
        services.get(Settings).room_presence_s,
    )
    seat, connection = RoomEntry.of_key(WithKey.parse(dict(socket.query_params)).key), secrets.token_hex(8)
    room, agent_id = await rooms.stay(seat, connection, presence_s, arriving=True)
    try:
        await socket.accept()
        await _send(socket, *room.welcome(room.seat(agent_id)))
        with services.get(Relay).listener(seat, room.seq, agent_id, connection) as listener:
            await together(
                _relay(socket, listener),
                _listen(socket, lambda action: rooms.act(caller, seat, connection, action)),
                _every(presence_s / 3, lambda: rooms.stay(seat, connection, presence_s, arriving=False)),
            )
    finally:
        with suppress(Refusal):
            await rooms.leave(seat, connection)


async def serve_spectator(socket: WebSocket, services: Services) -> None:
    caller = await services.get(Admission).admit(socket, Access.LOBBY)
    watching = Watching.parse(dict(socket.query_params))
    entry, rooms = RoomEntry.of_caller(caller, watching.room), services.get(Rooms)
    room = await rooms.read(entry, HISTORY)

    async def refuse(action: Action) -> None:
        raise Refusal(403, "forbidden", "a spectator only watches; register for a seat")

    await socket.accept()
    await _send(socket, *room.welcome(None))
    with services.get(Relay).listener(entry, room.seq) as listener:
        # Check again from time to time, since the room's mission may be moved outside the spectator's wall.
        still_allowed = _every(services.get(Settings).room_presence_s, lambda: rooms.read(entry))
        await together(_relay(socket, listener, with_changes=watching.changes), _listen(socket, refuse), still_allowed)


def _route(path: str, serve: Callable[[WebSocket, Services], Awaitable[None]]) -> WebSocketRoute:
    async def endpoint(socket: WebSocket) -> None:
        with suppress(WebSocketDisconnect):
            try:
                must_be_able_to_wait(socket)
                await serve(socket, socket.scope["services"])
            except Refusal as refusal:
                if socket.application_state is WebSocketState.CONNECTING:
                    await socket.send_denial_response(refusal_response(refusal))
                else:
                    await _send(socket, frames.error(refusal.message) | {"code": refusal.code})
                    await socket.close(4000 + refusal.status)

    return WebSocketRoute(path, endpoint)


routes = [_route("/ws/agent", serve_agent), _route("/ws/spectator", serve_spectator)]
