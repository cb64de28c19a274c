"""Examines every key of the hub, each in short atomic steps, so it is safe and exact on a hub that is running."""

import asyncio
from collections.abc import AsyncIterator

from hub.storage.database import Database
from hub.storage.scripts import Script

SCAN = Script("doctor/scan")
EXAMINE = Script("doctor/examine", shared=True)


async def examine(database: Database) -> AsyncIterator[str]:
    async for keys in database.batches(SCAN, {"after": "0"}):
        for problems in await asyncio.gather(*(_examine_key(database, key) for key in keys)):
            for problem in problems:
                yield problem


async def _examine_key(database: Database, key: str) -> list[str]:
    steps = database.batches(EXAMINE, {"key": key, "after": "0"})
    return [f"{key}: {problem}" async for problems in steps for problem in problems]
