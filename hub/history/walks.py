"""Makes Redis and the database agree after one of them has gone back in time.

A walk visits every mission's number, in the copier's batches. It is {after, last, fork, suspect, drops?, projects?}:

- A mission in Redis is copied. Rows from batches up to `suspect` may be of another past, so it is copied afresh.
- A mission that only the database has is taken back into Redis if it was copied after `fork`, the last batch of which
  Redis has lost nothing. Otherwise it was deleted, and the database has lost that.
- An archived mission whose copy is not the expected version is taken back as the database has it. If there is no copy,
  the mission is forgotten, but only with `drops`.

The first filling of a database is such a walk too.
"""

import logging
import os

from sqlalchemy import Connection, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from hub.access.callers import BOSS, HUMAN, SYSTEM
from hub.base.errors import Refusal
from hub.base.settings import Settings
from hub.missions import copies
from hub.missions.archive import Archive
from hub.missions.models import CLOSED, MissionFilter, mission_number
from hub.missions.store import Missions, lifetimes
from hub.sql import tables
from hub.sql.connection import Mark, Sql
from hub.sql.standing import Expected, Standing, mismatch, refusal_for
from hub.storage.database import Database
from hub.storage.origin import START_OVER
from hub.storage.scripts import Script

REJOIN = Script("history/rejoin")
RECOVER = Script("history/recover")
FORGET = Script("history/forget")
SIZES = Script("history/sizes")

NOTES = {
    "redis_was_behind": "Redis was behind the history database. The missions that it lacks are taken back from there.",
    "database_was_behind": "The history database was behind Redis. It is filled again; the audit may have a gap.",
    "started_over": "The hub goes on without the history that its database has lost.",
    "repaired": "Every mission is compared with its copy.",
}

logger = logging.getLogger("bureau")


class Walks:
    def __init__(
        self, database: Database, sql: Sql, standing: Standing, archive: Archive, missions: Missions, settings: Settings
    ) -> None:
        self._database = database
        self._sql = sql
        self._standing = standing
        self._archive = archive
        self._missions = missions
        self._lifetimes = lifetimes(settings)

    async def begin(self, connection: AsyncConnection, mark: Mark, expected: Expected, why: str) -> None:
        """`why` is a key of NOTES."""
        # If this process was frozen and has lost the lock, its mark is stale, and this fails.
        await connection.execute(select(1))
        logger.warning(NOTES[why])
        is_by_hand = why in ("started_over", "repaired")
        await self._database.run(
            REJOIN,
            {
                "confirmed": expected["confirmed"],
                "has": mark.batch,
                "last": mark.last_ids(),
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
            logger.error(
                "t-%d has left Redis, and is not in the history database%s", number, "; it is forgotten" * drops
            )
            if drops:
                await self._database.run(FORGET, {"number": number})
            return
        settings = self._lifetimes | {"project_id": found[0].project_id, "seed": os.urandom(16).hex()}
        while True:
            try:
                if await self._database.run(RECOVER, settings | await self._archive.gather(found[0], expected, "new")):
                    return
            except Refusal as refusal:
                if refusal.code != "archived":
                    raise
                await self.take_back(refusal.details["wanted"]["number"], expected, drops=True)

    async def start_over(self) -> str:
        """Go on without whatever Redis or the database has lost. Returns what happens, in a sentence."""
        try:
            await self._database.run(START_OVER, {})
        except Refusal as refusal:
            if refusal.code == "nothing_lost" and (said := await self._accept_the_database()):
                return said
            raise
        opened = "The hub is open again, without the data that was lost. Its brain is loaded from the folder."
        return f"{opened} {await self._accept_the_database() or ''}".strip()

    async def _accept_the_database(self) -> str | None:
        if not self._sql.is_set:
            return None
        async with self._sql.writing() as (connection, mark):
            expected = (await self._standing.progress())["expected"]
            found = mismatch(expected, mark)
            if found == "foreign" or (found == "unknown" and await self._has_other_missions(connection)):
                raise refusal_for("foreign")
            if found == "unknown":
                # The sweeper then finds Redis behind the database.
                await connection.execute(tables.mark.update().values(identity=expected["identity"]))
                return "The sweeper takes the missions back from the history database."
            archived = (await self._database.run(SIZES, {}))["archived"]
            if not found and await connection.run_sync(_count_closed) >= archived:
                return None
            await self.begin(connection, mark, expected, "started_over")
            return NOTES["started_over"]

    async def _has_other_missions(self, connection: AsyncConnection) -> bool:
        """Whether Redis has given one of the database's ids to another mission."""
        rows = tables.missions.c
        for first in await self._missions.find(BOSS, MissionFilter(limit=1, summary=True)).all():
            from_there = select(rows.view_token).where(rows.number >= mission_number(first["id"])).order_by(rows.number)
            return await connection.scalar(from_there.limit(1)) not in (None, first["view_token"])
        return False


def _count_closed(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(tables.missions.c.status.in_(CLOSED))) or 0
