"""Whether the history database is the one that Redis expects. Nothing is read from one that is not.

Missions are copied in numbered batches. The database holds the hub's identity and its last batch, and Redis holds the
same (see lua/ledger.lua), so a restore or a mix-up of either is seen at once.
"""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NotRequired

from sqlalchemy import Connection
from typing_extensions import TypedDict

from hub.access.callers import BOSS, Caller
from hub.base.errors import HistoryUnavailable, Refusal
from hub.sql.connection import Mark, Result, Sql
from hub.storage.database import Database
from hub.storage.scripts import Script

BEGIN = Script("sql/begin")
PROGRESS = Script("sql/progress")
CHECK_IDS = Script("sql/check_ids")

# A copy that lags by more than this is said to be behind.
BEHIND_MS = 5000

Mismatch = Literal["unknown", "foreign", "empty", "older"]

PROBLEMS: dict[Mismatch, str] = {
    "unknown": "holds the history of a hub that this Redis does not know. Name an empty database; or, if this hub has "
    "lost its Redis, take its missions back from the database with `bureau start-over`",
    "foreign": "is another hub's. Name this hub's own",
    "empty": "is empty, and this hub has had history. Name the right one, restore it, or move to this one with `bureau "
    "export` and `bureau import`; or go on without that history with `bureau start-over`",
    "older": "is older than Redis expects, and lacks missions that have left Redis. Restore a later backup of it; or "
    "go on without those with `bureau start-over`",
}


REDIS_IS_BEHIND = "Redis is behind the history database; a sweeper takes back what it lacks, so see that one runs"


class Expected(TypedDict):
    identity: NotRequired[str]
    confirmed: int
    stamp: int


class Progress(TypedDict):
    expected: Expected
    sealed: NotRequired[int]
    walk: NotRequired[dict[str, Any]]
    waiting: int
    oldest: int
    lag_ms: int
    now: int


class FromHistory(TypedDict):
    incomplete: NotRequired[bool]
    """True while the history database is being filled or is behind, so that a search or a report may lack something."""


def mismatch(expected: Expected, mark: Mark) -> Mismatch | None:
    """Why the database cannot be used. A difference that the sweeper mends without any loss is no reason."""
    if mark.identity is None:
        return "empty" if expected["confirmed"] else None
    if mark.identity != expected.get("identity"):
        return "foreign" if expected["confirmed"] else "unknown"
    return "older" if mark.batch < expected["stamp"] else None


def refusal_for(found: Mismatch) -> HistoryUnavailable:
    return HistoryUnavailable(f"the database in BUREAU_DATABASE_URL {PROBLEMS[found]}", is_mismatch=True)


def is_filling(progress: Progress) -> bool:
    return "walk" in progress or "identity" not in progress["expected"]


class Standing:
    def __init__(self, database: Database, sql: Sql) -> None:
        self._database = database
        self._sql = sql

    async def begin(self) -> Expected:
        """Make Redis note every change for the database, if it does not yet."""
        expected: Expected = await self._database.run(BEGIN, {"identity": secrets.token_hex(16)})
        return expected

    async def progress(self, caller: Caller = BOSS) -> Progress:
        """Refused if the caller's token has been revoked."""
        progress: Progress = await self._database.run(PROGRESS, caller.reading())
        return progress

    async def caveat(self, caller: Caller) -> FromHistory:
        progress = await self.progress(caller)
        return {"incomplete": True} if is_filling(progress) or progress["lag_ms"] > BEHIND_MS else {}

    async def read(self, expected: Expected, work: Callable[[Connection], Result], empty: Any) -> Result:
        """`expected` must have been read from Redis before this. A database that is not yet set up gives `empty`."""

        def checked(connection: Connection, mark: Mark) -> tuple[int, Result]:
            if found := mismatch(expected, mark):
                raise refusal_for(found)
            return mark.batch, work(connection) if mark.identity else empty

        batch, result = await self._sql.read(checked)
        if batch > expected["confirmed"]:
            # Usually the copy has just moved on. Redis then knows of that batch, unless it has lost it.
            progress = await self.progress()
            if batch > max(progress["expected"]["confirmed"], progress.get("sealed", 0)):
                raise HistoryUnavailable(REDIS_IS_BEHIND, is_mismatch=True)
        return result

    async def with_ids_checked(self, run: Callable[[], Awaitable[Result]]) -> Result:
        """Run a script that may give out an id: see `ids_must_be_checked` in lua/ledger.lua."""
        while True:
            try:
                return await run()
            except Refusal as refusal:
                if refusal.code != "ids_unchecked":
                    raise
                server = refusal.details["server"]
            await self._check_ids(server)

    async def keep_ids_above(self, mark: Mark) -> None:
        await self._database.run(CHECK_IDS, {"last": mark.last_ids()})

    async def _check_ids(self, server: str) -> None:
        """Let a Redis server give out ids, after raising its counters past those of the database, whoever's that is."""
        has_history = (await self.begin())["confirmed"]
        try:
            mark = await self._sql.read(lambda _, mark: mark)
        except HistoryUnavailable:
            if has_history:
                raise HistoryUnavailable(
                    "Redis has restarted or failed over, and no mission or project is made until the history database, "
                    "which is away, has confirmed that its id is new"
                ) from None
            # A new hub is not kept waiting for its database. If that turns out to have ids, the sweeper passes them.
            mark = Mark()
        await self._database.run(CHECK_IDS, {"server": server, "last": mark.last_ids()})
