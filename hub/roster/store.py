import hashlib
import unicodedata
from collections.abc import AsyncIterator
from itertools import count
from typing import Any

import orjson

from hub.access.callers import EVERYONE, HUMAN, SYSTEM, Caller
from hub.access.models import ROLES
from hub.errors import Forbidden, Invalid
from hub.inputs import Paging
from hub.missions.models import mission_number
from hub.missions.store import lifetimes
from hub.paging import Page
from hub.roster import models
from hub.roster.models import Agent, Heartbeat, Registration, Removal, SubAgent
from hub.settings import Settings
from hub.storage.database import Database
from hub.storage.scripts import Script

REGISTER = Script("roster/register")
HEARTBEAT = Script("roster/heartbeat", shared=True)
REMOVE = Script("roster/remove")
RECHECK = Script("missions/recheck")
LIST = Script("roster/list")


class Roster:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._lifetimes = lifetimes(settings)

    async def register(self, caller: Caller, registration: Registration) -> Agent:
        if registration.name in (HUMAN, SYSTEM, EVERYONE):
            raise Invalid("name", f'"{registration.name}" is reserved; pick another name')
        name, capabilities = _own_name(caller, registration.name), registration.capabilities
        if caller.grant and (capabilities is not None or caller.grant.roles):
            # The roster shows the roles that the token has, whatever it declares.
            capabilities = [each for each in capabilities or () if each not in ROLES] + caller.grant.roles
        fields = _texts(kind=registration.kind, capabilities=capabilities)
        return models.agent(await self._database.run(REGISTER, caller.writing(name) | {"fields": fields}))

    async def heartbeat(self, caller: Caller, beat: Heartbeat) -> Agent:
        fleet = beat.sub_agents or None
        report = {
            "fields": _texts(
                note=beat.note, activity=beat.activity, sub_agents=fleet, fleet=fleet and fleet_digest(fleet)
            ),
            "fleet_line": _fleet_line(fleet),
        }
        return models.agent(await self._database.run(HEARTBEAT, caller.writing(_own_name(caller, beat.name)) | report))

    async def remove(self, caller: Caller, name: str, asked: Removal) -> list[str]:
        """Returns the ids of the missions that were put back. If this is cut off, the same call again finishes it."""
        if asked.requeue and not caller.may_be_boss:
            raise Forbidden("requeue: only the boss takes an agent's missions away from it")
        name = unicodedata.normalize("NFC", name.strip())
        agent = caller.named(name, "name") if caller.grant else name
        removal = self._lifetimes | {"name": name, "requeue": asked.requeue}
        known = None if asked.if_holds is None else [mission_number(id) for id in asked.if_holds]
        requeued: list[str] = []
        for step in count():
            writer = caller.step(f"requeue {step}") if step else caller
            batch = await self._database.run(
                REMOVE, writer.writing(agent) | removal | {"if_holds": None if step else known}
            )
            requeued += (f"t-{number}" for number in batch["requeued"])
            if batch["removed"]:
                break
        # Its reservations lapse, in short scripts. Should this be cut off, the sweeper does the rest.
        while await self._database.run(RECHECK, self._lifetimes | {"who": name}):
            pass
        return requeued

    def find(self, caller: Caller, paging: Paging, name: str | None = None) -> Page[Agent]:
        start, only = paging.after(), caller.wall.agent if caller.wall else name

        async def read(size: int) -> AsyncIterator[list[tuple[str, Agent]]]:
            if name not in (None, only):  # A token with a wall sees no agent but its own.
                return
            async for batch in self._database.batches(LIST, {"after": start, "count": size, "only": only}):
                yield [(str(position), models.agent(stored)) for position, stored in batch]

        return Page(read, paging.limit)


def _own_name(caller: Caller, name: str | None) -> str:
    """Only a minted token may leave it out. The boss's would stand for `human`, who is not on the roster."""
    if name is None and not caller.grant:
        raise Invalid("name", "is required: say who you are")
    return caller.named(name, "name")


def _texts(**fields: Any) -> dict[str, str]:
    """Scripts get these as JSON texts, since Lua would turn [] into {} and lose the order of keys."""
    return {name: orjson.dumps(value).decode() for name, value in fields.items() if value is not None}


def fleet_digest(fleet: list[SubAgent]) -> str:
    members = sorted((member["label"], member.get("activity", "")) for member in fleet)
    return hashlib.sha256(orjson.dumps(members)).hexdigest()[:32]


def _fleet_line(fleet: list[SubAgent] | None) -> str:
    if not fleet:
        return "fleet: 0 - cleared"
    members = (member["label"] + (f" ({member['activity']})" if "activity" in member else "") for member in fleet)
    return f"fleet: {len(fleet)} running - {', '.join(members)}"
