import asyncio
from collections.abc import AsyncIterator

from prometheus_client import Gauge

from hub.events.kinds import EventKinds
from hub.events.models import Event
from hub.events.watcher import Frames, Watcher
from hub.storage.database import Database
from hub.storage.subscription import listen

WATCHERS = Gauge("bureau_watchers", "Open event streams on this replica.")


class Fanout:
    """Hands each published event to this replica's watchers, from one subscription that is held while any watch."""

    def __init__(self, database: Database, kinds: EventKinds) -> None:
        self._database = database
        self._kinds = kinds
        self._watchers: set[Watcher] = set()
        self._subscription: asyncio.Task[None] | None = None
        self._subscribed = asyncio.Event()
        WATCHERS.set_function(lambda: len(self._watchers))

    async def serve(self, watcher: Watcher) -> AsyncIterator[bytes]:
        self._watchers.add(watcher)
        if self._subscription is None:
            self._subscription = asyncio.create_task(listen(self._database, "events", self._spread, self._recover))
        try:
            # Heartbeats are not stored, so wait for the subscription before opening the stream, or some would be lost.
            await self._subscribed.wait()
            async for chunk in watcher.stream():
                yield chunk
        finally:
            self._watchers.discard(watcher)
            if not self._watchers:
                self._subscription.cancel()
                self._subscription = None
                self._subscribed.clear()

    def _spread(self, message: bytes) -> None:
        follows, event = Event.published(self._kinds, message)
        frames = Frames(event)
        for watcher in self._watchers:
            watcher.offer(frames, follows)

    def _recover(self) -> None:
        for watcher in self._watchers:
            watcher.fall_behind()
            if self._subscribed.is_set():
                watcher.miss_heartbeats()
        self._subscribed.set()
