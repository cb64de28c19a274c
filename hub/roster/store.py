from collections.abc import AsyncIterator
from typing import Any

import orjson

from hub.access.callers import EVERYONE, HUMAN, ROLES, SYSTEM, Caller
from hub.base.errors import Invalid
from hub.base.inputs import Paging, tag
from hub.base.paging import Page
from hub.roster import models
from hub.roster.models import Agent, Registration
from hub.storage.database import Database
from hub.storage.scripts import Script

REGISTER = Script("roster/register")
LIST = Script("roster/list")


class Roster:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def register(self, caller: Caller, registration: Registration) -> Agent:
        if registration.name in (HUMAN, SYSTEM, EVERYONE):
            raise Invalid("name", f'"{registration.name}" is reserved; pick another name')
        name, capabilities = own_name(caller, registration.name), registration.capabilities
        if caller.grant and (capabilities is not None or caller.grant.roles):
            # The roster shows the roles that the token has, whatever it declares.
            capabilities = [each for each in capabilities or () if each not in ROLES] + caller.grant.roles
        skills = None if capabilities is None else sorted({tag(each) for each in capabilities if each.isprintable()})
        if skills and capabilities:
            # A role is a skill only in the spelling that gives the role.
            skills = [skill for skill in skills if skill not in ROLES or skill in capabilities]
        fields = as_texts(kind=registration.kind, capabilities=capabilities, skills=skills)
        return models.agent(await self._database.run(REGISTER, caller.writing(name) | {"fields": fields}))

    def find(self, caller: Caller, paging: Paging, name: str | None = None) -> Page[Agent]:
        start, only = paging.after(), caller.wall.agent if caller.wall else name

        async def read(size: int) -> AsyncIterator[list[tuple[str, Agent]]]:
            if name not in (None, only):  # A token with a wall sees no agent but its own.
                return
            async for batch in self._database.batches(LIST, {"after": start, "count": size, "only": only}):
                yield [(str(position), models.agent(stored)) for position, stored in batch]

        return Page(read, paging.limit)


def own_name(caller: Caller, name: str | None) -> str:
    """The name that an agent registers under. Only a minted token may leave it out.

    The boss's token would default to `human`, who is not on the roster.
    """
    if name is None and not caller.grant:
        raise Invalid("name", "is required: say who you are")
    return caller.named(name, "name")


def as_texts(**fields: Any) -> dict[str, str]:
    """Scripts get these as JSON texts, since Lua would turn [] into {} and lose the order of keys."""
    return {name: orjson.dumps(value).decode() for name, value in fields.items() if value is not None}
