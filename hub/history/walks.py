"""Makes Redis and the database agree after one of them has gone back in time.

A walk visits every mission's number, in the copier's batches. It is {after, last, fork, suspect, drops?}:

- A mission in Redis is copied. Rows from batches up to `suspect` may be of another past, so it is copied afresh.
- A mission that only the database has is taken back into Redis if it was copied after `fork`, the last batch of which
  Redis has lost nothing. Otherwise it was deleted, and the database has lost that.
- An archived mission whose copy is not the expected version is taken back as the database has it. If there is no copy,
  the mission is forgotten, but only with `drops`.

The first filling of a database is such a walk too.
"""

import logging
import os

import orjson
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from hub.access.callers import HUMAN, SYSTEM
from hub.base.errors import Refusal
from hub.base.settings import Settings
from hub.missions import copies
from hub.missions.archive import Archive
from hub.missions.store import lifetimes
from hub.sql import tables
from hub.sql.connection import Mark
from hub.sql.standing import Expected, Standing
from hub.storage.database import Database
from hub.storage.scripts import Script

REJOIN = Script("history/rejoin")
RECOVER = Script("history/recover")
RECOVER_PROJECT = Script("history/recover_project")
FORGET = Script("history/forget")

NOTES = {
    "redis_was_behind": "Redis was behind the history database. The missions that it lacks are taken back from there.",
    "database_was_behind": "The history database was behind Redis. It is filled again; the audit may have a gap.",
    "started_over": "The hub goes on without the history that its database has lost.",
    "repaired": "Every mission is compared with its copy.",
}

logger = logging.getLogger("bureau")


class Walks:
    def __init__(self, database: Database, standing: Standing, archive: Archive, settings: Settings) -> None:
        self._database = database
        self._standing = standing
        self._archive = archive
        self._lifetimes = lifetimes(settings)

    async def begin(self, connection: AsyncConnection, mark: Mark, expected: Expected, why: str) -> None:
        """`why` is a key of NOTES."""
        # If this process was frozen and has lost the lock, its mark is stale, and this fails.
        projects = (await connection.scalars(select(tables.projects.c.record))).all()
        await self._standing.keep_ids_above(mark)
        for record in projects:
            await self._database.run(RECOVER_PROJECT, {"project": orjson.loads(record)})
        logger.warning(NOTES[why])
        is_by_hand = why in ("started_over", "repaired")
        await self._database.run(
            REJOIN,
            {
                "confirmed": expected["confirmed"],
                "has": mark.batch,
                "fork": 0 if why == "repaired" else min(mark.batch, expected["confirmed"]),
                # When Redis is behind, an archived mission with no copy has been deleted since.
                "drops": why in ("started_over", "redis_was_behind"),
                "entry": {"action": why, "actor": HUMAN if is_by_hand else SYSTEM, "note": NOTES[why]},
            },
        )

    async def take_back(self, number: int, expected: Expected, *, drops: bool) -> None:
        """Put a mission in Redis as the database has it."""
        found = await self._standing.read(
            expected, lambda each: copies.find(each, tables.missions.c.number == number), []
        )
        if not found:
            logger.error("t-%d has left Redis, and is not in the history database", number)
            if drops:
                await self._database.run(FORGET, {"number": number})
            return
        settings = self._lifetimes | {"seed": os.urandom(16).hex()}
        while True:
            try:
                if await self._database.run(RECOVER, settings | await self._archive.gather(found[0], expected, "new")):
                    return
            except Refusal as refusal:
                if refusal.code != "archived":
                    raise
                await self.take_back(refusal.details["wanted"]["number"], expected, drops=True)
