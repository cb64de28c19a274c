"""Runs transactions in the history database, so that its outage costs only the calls that need it, and those little."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import asyncpg
from sqlalchemy import Connection, Row, exc, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from hub.base.errors import HistoryUnavailable, Refusal
from hub.base.settings import Settings
from hub.sql import engines, tables

Result = TypeVar("Result")

# After a read has failed, others fail at once for this long. Then one at a time tries again, and its caller waits for
# it no longer than this either.
REST_S = 0.5
CLOSE_S = 1

FAULTS = (exc.DBAPIError, exc.TimeoutError, OSError, sqlite3.Error, asyncpg.PostgresError, asyncpg.InterfaceError)

logger = logging.getLogger("bureau")


class Mark(NamedTuple):
    """The row of `tables.mark`. A database that no hub has written to has no identity."""

    identity: str | None = None
    batch: int = 0
    last_mission: int = 0
    last_project: int = 0

    def last_ids(self) -> dict[str, int]:
        return {"mission": self.last_mission, "project": self.last_project}


def read_mark(connection: Connection) -> Mark:
    return Mark(*connection.execute(select(*(tables.mark.c[name] for name in Mark._fields))).one())


def as_dict(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    """With plain strings for keys. SQLAlchemy's own are of a subclass, which orjson refuses."""
    return dict(zip(map(str, row._fields), row, strict=True))


def _migrate(connection: Connection) -> None:
    # Only a writer needs Alembic, which is slow to import.
    from alembic import command, config

    engines.must_hold_any_text(connection)
    logging.getLogger("alembic").setLevel(logging.WARNING)
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "hub.sql:schema")
    command.upgrade(settings, "head")


class Sql:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url
        self._engine = engines.create(url, settings.database_password) if url else None
        self.is_set = bool(url)
        self._is_migrated = False
        self._outage: str | None = None
        self._rests_until = 0.0
        self._reads: set[asyncio.Task[object]] = set()

    def must_be_set(self) -> AsyncEngine:
        if self._engine is None:
            raise Refusal(409, "no_database", "this needs the history database, and BUREAU_DATABASE_URL is not set")
        return self._engine

    async def read(self, work: Callable[[Connection, Mark], Result]) -> Result:
        """`work` must look at the mark first, since a database that has no identity may have no tables either."""
        engine = self.must_be_set()
        if self._outage:
            if time.monotonic() < self._rests_until:
                raise HistoryUnavailable
            self._rests_until = time.monotonic() + engines.READ_S

        def begin_and_work(connection: Connection) -> Result:
            return work(connection, read_mark(connection) if engines.begin(connection, writes=False) else Mark())

        async def transact() -> Result:
            async with engine.begin() as connection:
                return await connection.run_sync(begin_and_work)

        # In a task of its own, since cancelling a query waits for the server too.
        reading = asyncio.create_task(transact())
        self._reads.add(reading)
        limit = asyncio.get_running_loop().call_later(engines.READ_S, self._give_up, reading)
        reading.add_done_callback(partial(self._finished, limit))
        await asyncio.wait([reading], timeout=REST_S if self._outage else engines.READ_S)
        if not reading.done() or reading.cancelled() or isinstance(reading.exception(), FAULTS):
            raise HistoryUnavailable
        return reading.result()

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[tuple[AsyncConnection, Mark]]:
        """One transaction, which no other writer overlaps. The first makes or upgrades the tables."""
        try:
            async with self.must_be_set().begin() as connection:
                if not await connection.run_sync(engines.begin, writes=True) or not self._is_migrated:
                    await connection.run_sync(_migrate)
                yield connection, await connection.run_sync(read_mark)
        except FAULTS as error:
            raise self._failed(error) from None
        self._is_migrated = True
        self._answered()

    async def close(self) -> None:
        if self._engine:
            with suppress(*FAULTS):
                async with asyncio.timeout(CLOSE_S):
                    await asyncio.gather(*self._reads, return_exceptions=True)
                    await self._engine.dispose()

    def _give_up(self, reading: asyncio.Task[object]) -> None:
        reading.cancel()
        self._failed(TimeoutError())

    def _finished(self, limit: asyncio.TimerHandle, reading: asyncio.Task[object]) -> None:
        limit.cancel()
        self._reads.discard(reading)
        if reading.cancelled():
            return
        if isinstance(error := reading.exception(), FAULTS):
            self._failed(error)
        else:
            self._answered()

    def _failed(self, error: Exception) -> HistoryUnavailable:
        cause = str(getattr(error, "orig", error)).partition("\n")[0] or "no answer in time"
        if cause != self._outage:
            logger.warning("the history database is away (%s)", cause)
        self._outage, self._rests_until = cause, time.monotonic() + REST_S
        return HistoryUnavailable()

    def _answered(self) -> None:
        if self._outage:
            logger.info("the history database is back")
        self._outage = None
