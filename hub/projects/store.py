from collections.abc import AsyncIterator
from typing import Any

from hub.access.callers import Caller
from hub.inputs import Paging
from hub.paging import Page
from hub.projects import models
from hub.projects.models import CountedProject, NewProject, Project, ProjectChange, Rename
from hub.storage.database import Database
from hub.storage.scripts import Script

CREATE = Script("projects/create")
EDIT = Script("projects/edit")
RENAME = Script("projects/rename")
DELETE = Script("projects/delete")
READ = Script("projects/read")
LIST = Script("projects/list")


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, caller: Caller, new: NewProject) -> dict[str, Any]:
        project, *old_notes = await self._write(CREATE, caller, {"project": new.record()})
        return {"created": True, "project": models.project(project), **_old_notes(*old_notes)}

    async def edit(self, caller: Caller, id: str, change: ProjectChange) -> Project:
        return models.project(await self._write(EDIT, caller, {"id": id, "change": change.given()}))

    async def rename(self, caller: Caller, rename: Rename) -> dict[str, Any]:
        missions, moved, *old_notes = await self._write(RENAME, caller, {"from": rename.old, "to": rename.to})
        return {"renamed": missions, "brain": {"moved": moved}, **_old_notes(*old_notes)}

    async def delete(self, caller: Caller, id: str) -> None:
        await self._write(DELETE, caller, {"id": id})

    async def get(self, caller: Caller, id: str) -> Project:
        return models.project(await self._database.run(READ, caller.reading() | {"id": id}))

    def find(self, caller: Caller, paging: Paging) -> Page[CountedProject]:
        async def read(count: int) -> AsyncIterator[list[tuple[str, CountedProject]]]:
            async for batch in self._database.batches(
                LIST, caller.reading() | {"after": paging.cursor or "", "count": count}
            ):
                yield [(stored["id"], models.counted_project(stored)) for stored in batch]

        return Page(read, paging.limit)

    async def _write(self, script: Script, caller: Caller, arguments: dict[str, Any]) -> Any:
        return await self._database.run(script, caller.writing(None) | arguments)


def _old_notes(folder: str | None = None) -> dict[str, str]:
    """Where the notes of a deleted project have gone, if another has just taken its id."""
    return {"old_notes": folder} if folder else {}
