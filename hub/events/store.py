from collections.abc import AsyncGenerator
from typing import Any, NamedTuple

from hub.events.models import Event, EventId
from hub.settings import Settings
from hub.storage.database import Database
from hub.storage.scripts import Script
from hub.times import HOUR

HEAD = Script("events/head")
READ = Script("events/read")
READ_BACK = Script("events/read_back")
TRIM = Script("events/trim")

# `state.log` shows this many, so they are kept however old they are.
RECENT = 200


class Head(NamedTuple):
    newest: EventId
    now: int


class Events:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._retention = {
            "max_age": round(settings.event_retention_hours * HOUR),
            "ceiling": settings.event_ceiling,
            "floor": RECENT,
        }

    async def head(self) -> Head:
        head = await self._database.run(HEAD, {})
        return Head(EventId(*map(int, head["newest"].split("-"))), head["now"])

    async def after(self, cursor: EventId) -> AsyncGenerator[list[Event]]:
        """Batches of the events that follow a cursor. Refused as `cursor_lost` if they cannot all be given."""
        async for batch in self._database.batches(READ, {"after": str(cursor)}):
            yield [Event.load(*entry) for entry in batch]

    async def last_shared(self, cursor: EventId) -> EventId:
        """Where to go on from a lost cursor: if a failover took it back, the last event from before it; else now."""
        batch = await self._database.run(READ_BACK, {"after": f"{cursor.number + 1}-0", "count": RECENT})
        earlier = (Event.load(*entry).id for entry in batch["records"])
        shared = next((id for id in earlier if id.microseconds <= cursor.microseconds), None)
        return shared or (await self.head()).newest

    async def summaries(self, newest: EventId) -> list[dict[str, Any]]:
        """The recent events up to `newest`, oldest first."""
        found: list[dict[str, Any]] = []
        async for batch in self._database.batches(READ_BACK, {"after": f"{newest.number + 1}-0", "count": RECENT}):
            found += (Event.load(*entry).summary() for entry in batch[: RECENT - len(found)])
            if len(found) == RECENT:
                break
        return found[::-1]

    async def trim(self) -> bool:
        """Drop a batch of old events. True if more are due."""
        return bool(await self._database.run(TRIM, self._retention))
