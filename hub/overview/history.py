"""The last day, hour by hour. A sweeper samples it, so it costs a request nothing."""

from typing_extensions import TypedDict

from hub.base.times import HOUR, iso
from hub.storage.database import Database
from hub.storage.scripts import Script

SAMPLE = Script("overview/sample")
READ = Script("overview/read_hours")

SAMPLE_S = 5


class Hour(TypedDict):
    ts: str
    """When the hour began."""
    done: int | None
    """How many missions were done in it. Null if no sweeper ran then."""
    queued: int | None
    """The most missions that were seen queued at once. Null if no sweeper ran then."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def sample(self) -> bool:
        return bool(await self._database.run(SAMPLE, {}))

    async def read(self) -> list[Hour]:
        """Oldest first. An hour in which no sweeper ran has no figures."""
        found = await self._database.run(READ, {})
        hours: list[Hour] = []
        done_by_its_end = found["done"]
        for back, sample in enumerate(reversed(found["hours"])):
            hour: Hour = {"ts": iso((found["current"] - back) * HOUR), "done": None, "queued": None}
            if sample:
                hour["done"] = max(0, done_by_its_end - sample["done"])
                hour["queued"] = max(sample["queued"], 0 if back else found["queued"])
                done_by_its_end = sample["done"]
            hours.append(hour)
        return hours[::-1]
