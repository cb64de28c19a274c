from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.endpoints import Call, Endpoints, Reply
from hub.fleet.store import Fleet
from hub.roster.models import Heartbeat, Removal
from hub.roster.routes import OneAgent

endpoints = Endpoints(path_parameters={"name": "The agent's name."})


class Removed(TypedDict):
    removed: bool
    """Always true."""
    requeued: NotRequired[list[str]]
    """With `requeue`: the ids of the missions that were put back in the queue."""


@endpoints.add("POST", "/api/agents/heartbeat", gives=OneAgent)
async def heartbeat(call: Call, beat: Heartbeat) -> Reply:
    """Say that an agent is alive, what it is doing, and which sub-agents it runs."""
    return {"agent": await call.service(Fleet).heartbeat(call.caller, beat)}


@endpoints.add("DELETE", "/api/agents/{name:path}", gives=Removed)
async def remove_agent(call: Call, removal: Removal) -> Reply:
    """Take an agent off the roster. It must hold no live lease, unless the boss puts its work back with `requeue`."""
    requeued = await call.service(Fleet).remove(call.caller, call.path["name"], removal)
    return {"removed": True, "requeued": requeued} if removal.requeue else {"removed": True}
