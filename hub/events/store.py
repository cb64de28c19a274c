from collections.abc import AsyncGenerator
from typing import Any, NamedTuple

from hub.access.callers import Caller
from hub.events.kinds import EventKinds
from hub.events.models import Event, EventId, UnlessUnreadable
from hub.storage.database import Database
from hub.storage.scripts import Script

HEAD = Script("events/head")
READ = Script("events/read")
READ_BACK = Script("events/read_back")

# `state.log` shows this many, so they are kept however old they are.
RECENT = 200


class Head(NamedTuple):
    newest: EventId
    now: int


class Events:
    def __init__(self, database: Database, kinds: EventKinds) -> None:
        self._database = database
        self._kinds = kinds

    async def head(self, caller: Caller | None = None) -> Head:
        """The newest event's id, and the time. Refused if the token is revoked, so any revocation is a later event."""
        head = await self._database.run(HEAD, caller.reading() if caller else {})
        return Head(EventId(*map(int, head["newest"].split("-"))), head["now"])

    async def after(self, cursor: EventId) -> AsyncGenerator[list[Event]]:
        """Batches of the events that follow a cursor. Refused as `cursor_lost` if they cannot all be given."""
        async for batch in self._database.batches(READ, {"after": str(cursor)}):
            yield [Event.load(self._kinds, *entry) for entry in batch]

    async def last_shared(self, caller: Caller, cursor: EventId) -> EventId:
        """Where to resume from a lost cursor: the last event before the failover that lost it, or else the newest."""
        batch = await self._database.run(READ_BACK, {"after": f"{cursor.number + 1}-0", "count": RECENT})
        earlier = (Event.load(self._kinds, *entry).id for entry in batch["records"])
        shared = next((id for id in earlier if id.microseconds <= cursor.microseconds), None)
        newest = (await self.head(caller)).newest
        return shared or newest

    async def summaries(self, caller: Caller, newest: EventId) -> list[dict[str, Any]]:
        """Those of the recent events up to `newest` that the caller may see, oldest first."""
        found: list[dict[str, Any]] = []
        unread = RECENT
        async for batch in self._database.batches(READ_BACK, {"after": f"{newest.number + 1}-0", "count": RECENT}):
            events = [Event.load(self._kinds, *entry) for entry in batch[:unread]]
            for event in events:
                with UnlessUnreadable(event):
                    found += [event.summary()] if event.is_for(caller) else []
            if not (unread := unread - len(events)):
                break
        return found[::-1]
