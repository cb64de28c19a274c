"""Relays a room's events, in order and with no gap, to the clients that are connected to this replica."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from hub.base.errors import Refusal
from hub.boardroom import frames
from hub.boardroom.frames import Frame
from hub.boardroom.store import HISTORY, RoomEntry, Rooms
from hub.storage.database import Database
from hub.storage.subscription import listen

QUEUED = 50


class Listener:
    """Queues published events while they come in sequence and there is room. Otherwise it reads them from Redis."""

    def __init__(
        self, rooms: Rooms, entry: RoomEntry, after: int, agent_id: str | None, connection: str | None
    ) -> None:
        self._rooms = rooms
        self._way_in = entry
        self._agent_id = agent_id
        self._connection = connection
        self._queue: list[dict[str, Any]] = []
        self._behind = True
        self._wake = asyncio.Event()
        self.after = after

    def offer(self, event: dict[str, Any] | None) -> None:
        follows = event and event["seq"] == self.after + len(self._queue) + 1
        if event and follows and not self._behind and len(self._queue) < QUEUED:
            self._queue.append(event)
        else:
            self._behind = True
        self._wake.set()

    async def wait(self) -> None:
        if not (self._behind or self._queue):
            self._wake.clear()
            await self._wake.wait()

    async def take(self) -> list[Frame]:
        """The frames that follow those already taken. If this fails, it can be tried again."""
        events, self._queue = self._queue, []
        try:
            if self._behind:
                self._behind = False
                events = await self._rooms.events(self._way_in, self.after)
            shown = [frame for event in events for frame in await self._frames(event)]
        except Refusal:
            self._behind = True
            raise
        self.after += len(events)
        # Events offered during the read were checked against the old position, so read from Redis again.
        self._behind |= bool(self._queue and events)
        return shown

    async def _frames(self, event: dict[str, Any]) -> list[Frame]:
        if self._agent_id is None or event.get("agent", {}).get("id") != self._agent_id:
            return [frames.event(event)]
        if event["type"] == "agent_joined" and event["connection"] != self._connection:
            raise Refusal(409, "replaced", "this key has connected again elsewhere")
        if event["type"] != "turn_started":
            return [frames.event(event)]
        room = await self._rooms.read(self._way_in, history=HISTORY // 5)
        seat = room.seat(self._agent_id)
        is_open = seat and (room.record["phase"], room.record["turn"]) == ("turn", event["turn"])
        return [frames.event(event), *(room.asks(seat) if seat and is_open else ())]


class Relay:
    def __init__(self, database: Database, rooms: Rooms) -> None:
        self._database = database
        self._rooms = rooms
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)
        self._subscription: asyncio.Task[None] | None = None
        self.closed = False

    def close(self) -> None:
        self.closed = True
        self._look_again()

    @contextmanager
    def listener(
        self, entry: RoomEntry, after: int, agent_id: str | None = None, connection: str | None = None
    ) -> Iterator[Listener]:
        if self._subscription is None:
            self._subscription = asyncio.create_task(listen(self._database, "rooms", self._hear, self._look_again))
        listener = Listener(self._rooms, entry, after, agent_id, connection)
        self._listeners[entry.room].add(listener)
        try:
            yield listener
        finally:
            self._listeners[entry.room].discard(listener)
            if not self._listeners[entry.room]:
                del self._listeners[entry.room]

    def _hear(self, message: bytes) -> None:
        """A message is a room's id and an event. For a change with no event it is just the id, or `*` for all rooms."""
        room, _, text = message.decode().partition(" ")
        if room == "*":
            self._look_again()
        elif room in self._listeners:
            event = orjson.loads(text) if text else None
            for listener in self._listeners[room]:
                listener.offer(event)

    def _look_again(self) -> None:
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.offer(None)
