"""Reads the rest of a mission from Redis, for an export or the history database. See lua/whole.lua."""

from collections.abc import AsyncIterator
from typing import Any

from hub.storage.database import Database
from hub.storage.scripts import Script

READ_ENTRIES = Script("missions/read_entries")


async def batches(
    database: Database, number: int, name: str, begun: list[Any], span: range
) -> AsyncIterator[list[Any]]:
    """A span of a mission's log, items or artifacts, of which the first entries were read with its record.

    The lists only grow, so it is safe to read them later. They end early if the mission is deleted.
    """
    start, batch = span.start, begun
    while start < span.stop:
        which = {"number": number, "list": name, "start": start, "stop": span.stop}
        if not (batch := batch or await database.run(READ_ENTRIES, which)):
            return
        yield batch
        start, batch = start + len(batch), []
