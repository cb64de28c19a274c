"""The doctor's comparison of Redis with the history database. It is safe, and exact, on a hub that is running."""

from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from sqlalchemy import Connection, func, select

from hub.base.errors import Unavailable
from hub.history.copier import Copier
from hub.history.health import SIZES, Monitor
from hub.history.walks import Walks
from hub.missions import copies
from hub.missions.models import ATTACHMENTS
from hub.sql.connection import Sql, as_dict
from hub.sql.standing import Expected, Standing
from hub.sql.tables import entries, missions
from hub.sql.words import PIECES, words
from hub.storage.database import Database
from hub.storage.scripts import Script

SURVEY = Script("history/survey")
COUNT_OUTLINES = Script("history/count_outlines")
READ_COUNTS = Script("history/read_counts")
MEND_COUNT = Script("history/mend_count")

LOST = "has left Redis, and is not in the history database"

AT_ONCE = 250
COUNTING_ROUNDS = 10


def _copied(connection: Connection, numbers: list[int]) -> dict[int, dict[str, Any]]:
    """What the database has of each mission, in the words of lua/survey.lua, and whether all its rows are there."""
    lists = entries.c.number, entries.c.list
    lengths = select(*lists, func.sum(entries.c.stop - entries.c.start)).where(entries.c.number.in_(numbers))
    stored = {(number, name): length for number, name, length in connection.execute(lengths.group_by(*lists))}
    indexed = set(
        connection.scalars(select(words.c.rowid).where(words.c.rowid.in_([each * PIECES for each in numbers])))
    )
    whole = {
        copy.number
        for copy in copies.find(connection, missions.c.number.in_(numbers))
        if all(stored.get((copy.number, name), 0) == copy.total(name) for name in ("log", *ATTACHMENTS))
        and (copy.number, "body") in stored
        and copy.number * PIECES in indexed
    }
    columns = (
        missions.c.number,
        missions.c.batch.label("stamp"),
        missions.c.revision,
        missions.c.log_total,
        missions.c.status,
    )
    rows = connection.execute(select(*columns).where(missions.c.number.in_(numbers)))
    return {row.number: as_dict(row) | {"is_whole": row.number in whole} for row in rows}


def _problem(expected: dict[str, Any] | None, copy: dict[str, Any] | None) -> str | None:
    if expected is None or not (expected or copy):
        return None
    if not expected:
        return "is in the history database, and Redis does not know it"
    if not copy:
        return LOST if "stamp" in expected else "is not in the history database"
    if any(copy[name] != value for name, value in expected.items() if name != "is_stuck"):
        return "has another version in the history database than Redis expects"
    if not copy["is_whole"]:
        return "lacks some of its rows in the history database"
    return "is closed, and would never leave Redis" if "is_stuck" in expected else None


class Checks:
    def __init__(
        self, database: Database, sql: Sql, standing: Standing, monitor: Monitor, walks: Walks, copier: Copier
    ) -> None:
        self._database = database
        self._sql = sql
        self._standing = standing
        self._monitor = monitor
        self._walks = walks
        self._copier = copier

    async def examine(self) -> AsyncIterator[str]:
        health = await self._monitor.health()
        if health["state"] in ("away", "mismatch"):
            yield f"history: {health['problem']}"
        elif await self._has_begun():
            async for problem in self._each_mission():
                yield problem
            for name, (should, does) in (await self._miscounts()).items():
                yield _miscounted(name, should, does)

    async def repair(self) -> AsyncIterator[str]:
        """Yields the problems that it has mended. No mission is given up."""
        if (await self._monitor.health())["state"] in ("away", "mismatch") or not await self._has_begun():
            return
        if before := [problem async for problem in self._each_mission()]:
            await self._copier.catch_up()
            async with self._sql.writing() as (connection, mark):
                await self._walks.begin(connection, mark, (await self._standing.progress())["expected"], "repaired")
            while await self._copier.single_pass(archives=False):
                pass
            await self._copier.catch_up()
            left = {problem async for problem in self._each_mission()}
            for problem in before:
                if problem not in left:
                    yield problem
        for name, (should, does) in (await self._miscounts()).items():
            await self._database.run(MEND_COUNT, {"name": name, "change": should - does})
            yield _miscounted(name, should, does)

    async def _has_begun(self) -> bool:
        return "identity" in (await self._standing.progress())["expected"]

    async def _each_mission(self) -> AsyncIterator[str]:
        expected = (await self._standing.progress())["expected"]
        last = max(
            (await self._database.run(SIZES, {}))["last"], await self._sql.read(lambda _, mark: mark.last_mission)
        )
        for start in range(1, last + 1, AT_ONCE):
            for problem in await self._some(list(range(start, start + AT_ONCE)), expected):
                yield problem

    async def _some(self, numbers: list[int], expected: Expected) -> list[str]:
        before = dict(zip(numbers, await self._database.run(SURVEY, {"numbers": numbers}), strict=True))
        copied = await self._standing.read(expected, partial(_copied, numbers=numbers), {})
        problems = {number: said for number in numbers if (said := _problem(before[number], copied.get(number)))}
        # A mission that has changed meanwhile proves nothing.
        after = await self._database.run(SURVEY, {"numbers": list(problems)}) if problems else []
        return [
            f"t-{number}: {said}"
            for (number, said), now in zip(problems.items(), after, strict=True)
            if now == before[number]
        ]

    async def _miscounts(self) -> dict[str, tuple[int, int]]:
        """By index: how many archived missions it should count, and does."""
        # The writer's lock keeps missions from leaving meanwhile. If one returns or is deleted, count again.
        for _ in range(COUNTING_ROUNDS):
            async with self._sql.writing():
                moves, should = (await self._database.run(SIZES, {}))["moves"], Counter[str]()
                async for batch in self._database.batches(COUNT_OUTLINES, {"after": -1}):
                    should.update(dict(batch))
                does = {
                    name: count
                    async for batch in self._database.batches(READ_COUNTS, {"after": "0"})
                    for name, count in batch
                }
                if moves == (await self._database.run(SIZES, {}))["moves"]:
                    counts = {name: (should[name], does.get(name, 0)) for name in sorted(should.keys() | does.keys())}
                    return {name: pair for name, pair in counts.items() if pair[0] != pair[1]}
        raise Unavailable("archived missions are being deleted or brought back, so they cannot be counted now")


def _miscounted(name: str, should: int, does: int) -> str:
    return f"archived-counts: {name} counts {does} archived missions, and has {should}"
