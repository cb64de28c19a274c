"""`bureau start-over`: the boss accepts that Redis, or the history database, has lost data."""

import orjson
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from hub.access.callers import BOSS
from hub.base.errors import HistoryUnavailable, Refusal
from hub.history.checks import LOST, Checks
from hub.history.names import project_ids
from hub.history.walks import NOTES, Walks
from hub.missions.listing import Listing
from hub.missions.models import MissionFilter, mission_number
from hub.sql import tables
from hub.sql.connection import Sql
from hub.sql.standing import Standing, mismatch, refusal_for
from hub.storage.database import Database
from hub.storage.origin import START_OVER
from hub.storage.scripts import Script

DETACH = Script("history/detach")

IDS_CLASH = (
    "this Redis has given ids that the history database has to other missions or projects, so nothing was changed. If "
    "that is this hub's old database, export what you want to keep, empty Redis, and run `bureau start-over` again"
)


class StartingOver:
    def __init__(
        self, database: Database, sql: Sql, standing: Standing, listing: Listing, walks: Walks, checks: Checks
    ) -> None:
        self._database = database
        self._sql = sql
        self._standing = standing
        self._listing = listing
        self._walks = walks
        self._checks = checks

    async def run(self) -> str:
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
            return await self._do_without()
        lacks_some = any([problem.endswith(LOST) async for problem in self._checks.examine()])
        async with self._sql.writing() as (connection, mark):
            expected = await self._standing.begin()
            found = mismatch(expected, mark)
            if found == "foreign":
                raise refusal_for(found)
            if found == "unknown" and await self._has_given_its_ids(connection):
                raise HistoryUnavailable(IDS_CLASH, is_mismatch=True)
            if found == "unknown":
                # The sweeper then finds Redis behind the database.
                await connection.execute(tables.mark.update().values(identity=expected["identity"]))
                return "The sweeper takes the missions back from the history database."
            if not (found or lacks_some):
                return None
            await self._walks.begin(connection, mark, expected, "started_over")
            return NOTES["started_over"]

    async def _do_without(self) -> str | None:
        """For a hub that has had a database, and now has none."""
        if "identity" not in (await self._standing.progress())["expected"]:
            return None
        while await self._database.run(DETACH, {}):
            pass
        return "The hub goes on without a history database."

    async def _has_given_its_ids(self, connection: AsyncConnection) -> bool:
        """Whether Redis has given any of the database's ids to another mission or project."""
        theirs = {key: orjson.loads(record) for key, record in await connection.execute(select(tables.projects))}
        for key, id in (await project_ids(self._database, theirs)).items():
            if id not in (theirs[key]["id"], *theirs[key].get("former_ids", ())):
                return True
        rows = tables.missions.c
        for first in await self._listing.find(BOSS, MissionFilter(limit=1, summary=True)).all():
            from_there = select(rows.view_token).where(rows.number >= mission_number(first["id"])).order_by(rows.number)
            return await connection.scalar(from_there.limit(1)) not in (None, first["view_token"])
        return False
