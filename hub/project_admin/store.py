from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import orjson

from hub.access.callers import HUMAN, Caller
from hub.base.errors import Unavailable
from hub.base.inputs import Paging
from hub.base.paging import Page
from hub.base.settings import Settings
from hub.brain.moves import Moves
from hub.missions.models import mission_number
from hub.missions.store import Missions, lifetimes
from hub.project_admin import effects
from hub.project_admin.effects import Effects, Ties
from hub.projects import models
from hub.projects.models import CountedProject, NewProject, ProjectChange, Rename
from hub.sql.standing import Standing
from hub.storage.database import Database
from hub.storage.scripts import Script
from hub.tokens.models import Token

CREATE = Script("project_admin/create")
EDIT = Script("project_admin/edit")
RENAME = Script("project_admin/rename")
DELETE = Script("project_admin/delete")
TIES = Script("project_admin/ties")
LIST = Script("project_admin/list")


class ProjectAdmin:
    def __init__(
        self, database: Database, settings: Settings, standing: Standing, moves: Moves, missions: Missions
    ) -> None:
        self._missions = missions
        self._standing = standing
        self._has_database = bool(settings.database_url) or None
        self._database = database
        self._moves = moves
        self._lifetimes = lifetimes(settings)

    async def create(self, caller: Caller, new: NewProject) -> dict[str, Any]:
        closing: dict[str, Any] = {
            "proposal": new.proposal and mission_number(new.proposal),
            "if_revision": new.if_revision,
        }
        closing |= {"agent": HUMAN, "note": new.note, "has_database": self._has_database}
        project, *old_notes = await self._write(CREATE, caller, {"project": new.record()} | closing | self._lifetimes)
        return {"created": True, "project": models.project(project), **_old_notes(*old_notes)}

    async def edit(self, caller: Caller, id: str, change: ProjectChange) -> dict[str, Any]:
        fields = change.given()
        new_id = fields.pop("new_id", None)
        del fields["stop"]
        project, *renamed = await self._write(EDIT, caller, {"id": id, "change": fields, "new_id": new_id})
        stopped = {"stopped": await self._missions.stop_paused(caller, project=project["id"])} if change.stop else {}
        return {"project": models.project(project), **(_renamed(*renamed[0]) if renamed else {}), **stopped}

    async def rename(self, caller: Caller, rename: Rename) -> dict[str, Any]:
        return _renamed(*await self._write(RENAME, caller, {"from": rename.old, "to": rename.to}))

    async def delete(self, caller: Caller, id: str) -> None:
        await self._write(DELETE, caller, {"id": id})

    async def foresee(self, caller: Caller, id: str, new_id: str | None, tokens: Iterable[Token]) -> Effects:
        """What a rename would do, or with no `new_id`, a deletion."""
        walls = [token["projects"] for token in tokens if id in token["projects"]]
        ties: Ties = orjson.loads(await self._moves.run(TIES, caller.reading() | {"id": id, "new_id": new_id}))
        ties["tokens"], ties["sole_tokens"] = len(walls), walls.count([id])
        return effects.of_rename(ties, id, new_id) if new_id else effects.of_deletion(ties, id)

    def find(self, caller: Caller, paging: Paging) -> Page[CountedProject]:
        async def read(count: int) -> AsyncIterator[list[tuple[str, CountedProject]]]:
            async for batch in self._database.batches(
                LIST, caller.reading() | {"after": paging.cursor or "", "count": count}
            ):
                yield [(stored["id"], models.counted_project(stored)) for stored in batch]

        return Page(read, paging.limit)

    async def _write(self, script: Script, caller: Caller, arguments: dict[str, Any]) -> Any:
        run = partial(self._moves.run, script, caller.writing(None) | arguments)
        reply = orjson.loads(await self._standing.with_ids_checked(run))
        # The write has happened. If this cannot finish a move that it began, the sweeper will.
        with suppress(Unavailable):
            await self._moves.finish()
        return reply


def _renamed(missions: int, moved: bool, old_notes: str | None = None) -> dict[str, Any]:
    return {"renamed": missions, "brain": {"moved": moved}, **_old_notes(old_notes)}


def _old_notes(folder: str | None = None) -> dict[str, str]:
    """Where the notes of a deleted project have gone, if another has just taken its id."""
    return {"old_notes": folder} if folder else {}
