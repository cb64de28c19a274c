from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.endpoints import Call, Endpoints, Reply
from hub.roster.models import Agent, AgentFilter, Heartbeat, Registration, Removal

endpoints = Endpoints(path_parameters={"name": "The agent's name."})


class OneAgent(TypedDict):
    agent: Agent
    """The agent's entry on the roster."""


class AgentList(TypedDict):
    agents: list[Agent]
    """The agents, in the order of joining."""
    next_cursor: NotRequired[str | None]
    """With `limit`: the `cursor` for the next page, or null on the last page."""


class Removed(TypedDict):
    removed: bool
    """Always true."""
    requeued: NotRequired[list[str]]
    """With `requeue`: the ids of the missions that were put back in the queue."""


@endpoints.add("POST", "/api/agents/heartbeat", gives=OneAgent)
async def heartbeat(call: Call, beat: Heartbeat) -> Reply:
    """Say that an agent is alive, what it is doing, and which sub-agents it runs."""
    return {"agent": await call.stores.roster.heartbeat(call.caller, beat)}


@endpoints.add("POST", "/api/agents/register", gives=OneAgent)
async def register(call: Call, registration: Registration) -> Reply:
    """Join the roster. Omitted fields keep their value."""
    return {"agent": await call.stores.roster.register(call.caller, registration)}


@endpoints.add("GET", "/api/agents", gives=AgentList)
async def list_agents(call: Call, filter: AgentFilter) -> Reply:
    """List the roster in the order of joining, or with `name` only that agent."""
    return {"agents": call.stores.roster.find(call.caller, filter, filter.name)}


@endpoints.add("DELETE", "/api/agents/{name:path}", gives=Removed)
async def remove_agent(call: Call, removal: Removal) -> Reply:
    """Take an agent off the roster. It must hold no live lease, unless the boss puts its work back with `requeue`."""
    requeued = await call.stores.roster.remove(call.caller, call.path["name"], removal)
    return {"removed": True, "requeued": requeued} if removal.requeue else {"removed": True}
