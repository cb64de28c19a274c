"""The history database's part in an export and an import."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import orjson
from sqlalchemy import Connection, select

from hub.base.errors import CannotStart
from hub.history import rows
from hub.history.audit import Audit
from hub.history.copier import Copier
from hub.history.health import Monitor
from hub.missions import copies
from hub.missions.archive import Archive
from hub.missions.copies import Reader
from hub.missions.models import ATTACHMENTS
from hub.sql import tables
from hub.sql.connection import Sql
from hub.sql.standing import Expected, Standing

Record = dict[str, Any]

AT_ONCE = 500
JSON_COLUMNS = ("facts", "texts")


class Carrier:
    def __init__(
        self, sql: Sql, standing: Standing, archive: Archive, audit: Audit, copier: Copier, monitor: Monitor
    ) -> None:
        self._monitor = monitor
        self._sql = sql
        self._standing = standing
        self._archive = archive
        self._audit = audit
        self._copier = copier
        self.has_database = sql.is_set

    async def must_be_readable(self) -> None:
        health = await self._monitor.health()
        if health["state"] in ("away", "mismatch"):
            raise CannotStart(f"nothing was exported, since {health['problem']}")

    async def missions(self, stamps: dict[int, int], expected: Expected) -> AsyncIterator[tuple[int, Record | None]]:
        """Archived missions, as an export holds them. One is None if the database lacks the version asked for."""

        def read(connection: Connection, numbers: list[int]) -> dict[int, tuple[copies.Copy, Record] | None]:
            some = copies.leading(connection, numbers, with_lists=True)
            found = [
                each
                for each in copies.find(connection, tables.missions.c.number.in_(some))
                if each.stamp == stamps[each.number]
            ]
            reader = Reader(connection, found)
            return dict.fromkeys(some) | {each.number: (each, _whole(reader, each)) for each in found}

        numbers = list(stamps)
        while numbers:
            some = await self._standing.read(expected, partial(read, numbers=numbers), dict.fromkeys(numbers))
            numbers = numbers[len(some) :]
            for number, found in some.items():
                if found and found[0].size > copies.SMALL_BYTES:
                    for name in _lists(found[0]):
                        batches = self._archive.batches(found[0], expected, name)
                        found[1][name] = [entry async for batch in batches for entry in batch]
                yield number, found and found[1]

    async def audit(self, until: int) -> AsyncIterator[Record]:
        """The audit up to a time, newest first."""
        if "identity" not in (await self._standing.progress())["expected"]:
            return
        await self._copier.catch_up()
        expected = (await self._standing.progress())["expected"]
        async for batch in self._audit.rows(expected, [tables.audit.c.ts <= until], AT_ONCE):
            for row in batch:
                del row["id"]
                yield row | {name: row[name] and orjson.loads(row[name]) for name in JSON_COLUMNS}

    async def must_be_vacant(self, *, replace: bool) -> None:
        """Even with `replace`, it must be there, since Redis is not to be emptied for an import that cannot finish."""
        if not self.has_database:
            return
        async with self._sql.writing() as (connection, _):
            if not replace and await connection.scalar(select(tables.missions.c.number).limit(1)):
                raise CannotStart(
                    "the history database is not empty; name a new one, or drop what it has with --replace"
                )

    async def begin_import(self) -> None:
        if self.has_database:
            async with self._sql.writing() as (connection, _):
                await connection.run_sync(rows.wipe)
            await self._standing.begin()

    async def add_to_audit(self, records: list[Record]) -> None:
        stored = [
            each | {name: orjson.dumps(each[name]) for name in JSON_COLUMNS if each[name] is not None}
            for each in records
        ]
        async with self._sql.writing() as (connection, _):
            await connection.run_sync(rows.add_to_audit, stored)

    async def make_room(self) -> None:
        """Copy what has been imported so far, and let the old missions go, so that Redis never has to hold them all."""
        if self.has_database:
            await self._copier.catch_up(archives=True)
            while await self._copier.single_pass():
                pass


def _lists(copy: copies.Copy) -> list[str]:
    return ["log", *filter(copy.total, ATTACHMENTS)]


def _whole(reader: Reader, copy: copies.Copy) -> Record:
    """The lists of a large mission are left to be read in batches, since one transaction must be short."""
    record = {"record": orjson.loads(copy.record), **reader.texts(copy), "held": orjson.loads(copy.held)}
    if copy.images:
        record["images"] = orjson.loads(copy.images)
    if copy.size <= copies.SMALL_BYTES:
        record |= {name: list(reader.each(copy.number, name, 0, copy.total(name))) for name in _lists(copy)}
    return record
