"""Whether the history database is there, is this hub's, and is up to date."""

from hub.access.callers import BOSS, Caller
from hub.base.errors import HistoryUnavailable
from hub.history.models import Health
from hub.sql.connection import Sql
from hub.sql.standing import BEHIND_MS, Standing, is_filling
from hub.storage.database import Database
from hub.storage.scripts import Script

SIZES = Script("history/sizes")

NOT_SET = (
    "this hub has a history database, and BUREAU_DATABASE_URL is not set. Set it; or go on without one with "
    "`bureau start-over`"
)
BEHIND = "changes are waiting to be copied to the history database; see that a sweeper runs with BUREAU_DATABASE_URL"


class Monitor:
    def __init__(self, database: Database, sql: Sql, standing: Standing) -> None:
        self._database = database
        self._sql = sql
        self._standing = standing

    async def health(self, caller: Caller = BOSS) -> Health:
        progress, archived = await self._standing.progress(caller), (await self._database.run(SIZES, {}))["archived"]
        health: Health = {
            "state": "filling" if is_filling(progress) else "ok",
            "problem": None,
            "lag_ms": progress["lag_ms"],
            "waiting": progress["waiting"],
            "archived": archived,
        }
        if not self._sql.is_set:
            has_had_one = "identity" in progress["expected"]
            return health | {"state": "mismatch", "problem": NOT_SET} if has_had_one else health | {"state": "none"}
        try:
            await self._standing.read(progress["expected"], lambda _: None, None)
        except HistoryUnavailable as outage:
            return health | {"state": "mismatch" if outage.is_mismatch else "away", "problem": outage.cause}
        return health | {"state": "behind", "problem": BEHIND} if progress["lag_ms"] > BEHIND_MS else health
