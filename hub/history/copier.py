"""Copies what has changed in Redis to the history database, and lets closed missions leave Redis.

A pass is one transaction, under a lock that only one sweeper has at a time. It reads Redis only while it has that lock,
so a later batch never holds an older state. Redis keeps a change's mark until a pass finds that batch committed, so a
crash at any point repeats the work and loses none.
"""

import logging

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from hub.base.errors import Refusal
from hub.base.faults import is_more_due
from hub.base.settings import Settings
from hub.base.times import DAY, MINUTE
from hub.history.batches import BATCH, Batch
from hub.history.walks import Walks
from hub.sql import tables
from hub.sql.connection import Mark, Sql, as_dict
from hub.sql.standing import Expected, Standing, mismatch, refusal_for
from hub.storage.database import Database
from hub.storage.scripts import Script

TAKE = Script("history/take")
SEAL = Script("history/seal")
DUE = Script("history/due")
LEAVE = Script("history/leave")

# Missions leave Redis in this many scripts a pass, so that they can leave as fast as they are copied.
LEAVING_ROUNDS = 5

logger = logging.getLogger("bureau")


class Copier:
    def __init__(self, database: Database, sql: Sql, standing: Standing, walks: Walks, settings: Settings) -> None:
        self._database = database
        self._sql = sql
        self._standing = standing
        self._walks = walks
        self._age = round(settings.archive_after_days * DAY)
        self._reported: str | None = None

    async def single_pass(self, *, archives: bool = True) -> bool:
        """Returns whether more is left to do."""
        # Before the database is asked, so that Redis notes its changes even while that is away.
        await self._standing.begin()
        try:
            async with self._sql.writing() as (connection, mark):
                return await self._pass(connection, mark, archives)
        except Refusal as refusal:
            if refusal.code != "copy_overtaken":
                raise
            return True

    async def catch_up(self, *, archives: bool = False) -> None:
        """Until the database has every change that was made before this call."""
        start = (await self._standing.progress())["now"]
        while True:
            await self.single_pass(archives=archives)
            progress = await self._standing.progress()
            if not progress["waiting"] or progress["oldest"] > start:
                return

    async def _pass(self, connection: AsyncConnection, mark: Mark, archives: bool) -> bool:
        progress = await self._standing.progress()
        expected = progress["expected"]
        await self._must_match(expected, mark)
        if mark.batch not in (expected["confirmed"], progress.get("sealed")):
            why = "redis_was_behind" if mark.batch > expected["confirmed"] else "database_was_behind"
            await self._walks.begin(connection, mark, expected, why)
            return True

        taken = await self._database.run(TAKE, {"has": mark.batch, "count": BATCH})
        more_may_leave = archives and await self._let_leave(connection, mark)
        if not taken:
            return more_may_leave
        batch = Batch(self._database, self._walks, connection, expected, taken)
        seal = await batch.copy()
        last = await self._database.run(SEAL, seal | {"batch": taken["batch"], "server": taken["server"]})
        highest = {f"last_{name}": max(last[name], known) for name, known in mark.last_ids().items()}
        await connection.execute(
            tables.mark.update().values(identity=expected["identity"], batch=taken["batch"], **highest)
        )
        return more_may_leave or batch.has_left_some

    async def _must_match(self, expected: Expected, mark: Mark) -> None:
        found, before = mismatch(expected, mark), self._reported
        self._reported = found
        if found:
            if found != before:
                logger.error("nothing is copied, since %s", refusal_for(found).message)
                await self._standing.keep_ids_above(mark)
            raise refusal_for(found)

    async def _let_leave(self, connection: AsyncConnection, mark: Mark) -> bool:
        rows = tables.missions.c
        for _ in range(LEAVING_ROUNDS):
            due = await self._database.run(DUE, {"age": self._age})
            if not due["numbers"]:
                return False
            query = select(rows.number, rows.batch.label("stamp"), rows.revision, rows.log_total)
            found = {
                row.number: as_dict(row)
                for row in await connection.execute(query.where(rows.number.in_(due["numbers"])))
            }
            # Newest first, so that a goal can leave together with the missions under it.
            copies = [found.get(number, {"number": number}) for number in sorted(due["numbers"], reverse=True)]
            later = due["time"] + min(self._age, MINUTE) + 1
            some_left = is_more_due(
                await self._database.run(LEAVE, {"has": mark.batch, "copies": copies, "later": later})
            )
            if not (some_left and due["more"]):
                return False
        return True
