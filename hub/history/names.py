"""The database names a project by its key. Its id is read from Redis, so that a rename changes no row."""

from collections.abc import Iterable
from typing import Any

from hub.storage.database import Database
from hub.storage.scripts import Script

READ_PROJECTS = Script("history/read_projects")

AT_ONCE = 250


async def read_projects(database: Database, keys: Iterable[int]) -> dict[int, dict[str, Any]]:
    """By key. A project that Redis has lost is left out."""
    wanted, found = list(set(keys)), dict[int, dict[str, Any]]()
    for start in range(0, len(wanted), AT_ONCE):
        projects = await database.run(READ_PROJECTS, {"keys": wanted[start : start + AT_ONCE]})
        found |= {project["key"]: project for project in projects if project}
    return found


async def project_ids(database: Database, keys: Iterable[int]) -> dict[int, str]:
    return {key: project["id"] for key, project in (await read_projects(database, keys)).items()}
