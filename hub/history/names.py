"""The database names a project by its key. Its id is read from Redis, so that a rename changes no row."""

from collections.abc import Iterable

from hub.storage.database import Database
from hub.storage.scripts import Script

PROJECT_IDS = Script("history/project_ids")

AT_ONCE = 1000


async def project_ids(database: Database, keys: Iterable[int]) -> dict[int, str]:
    """A project that Redis has lost is left out."""
    wanted, found = list(set(keys)), dict[int, str]()
    for start in range(0, len(wanted), AT_ONCE):
        some = wanted[start : start + AT_ONCE]
        found |= {key: id for key, id in zip(some, await database.run(PROJECT_IDS, {"keys": some}), strict=True) if id}
    return found
