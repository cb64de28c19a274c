from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.endpoints import Call, Endpoints, Reply
from hub.inputs import Input, Paging
from hub.roster.models import Agent, Heartbeat, Registration

endpoints = Endpoints()


class OneAgent(TypedDict):
    agent: Agent


class AgentList(TypedDict):
    agents: list[Agent]
    next_cursor: NotRequired[str | None]


class Removed(TypedDict):
    removed: bool


@endpoints.add("POST", "/api/agents/heartbeat", gives=OneAgent)
async def heartbeat(call: Call, beat: Heartbeat) -> Reply:
    """Say that an agent is alive, what it is doing, and which sub-agents it runs."""
    return {"agent": await call.stores.roster.heartbeat(call.caller, beat)}


@endpoints.add("POST", "/api/agents/register", gives=OneAgent)
async def register(call: Call, registration: Registration) -> Reply:
    """Join the roster. Omitted fields keep their value."""
    return {"agent": await call.stores.roster.register(call.caller, registration)}


@endpoints.add("GET", "/api/agents", gives=AgentList)
async def list_agents(call: Call, paging: Paging) -> Reply:
    """List the roster in the order of joining."""
    return {"agents": call.stores.roster.find(call.caller, paging)}


@endpoints.add("DELETE", "/api/agents/{name:path}", gives=Removed)
async def remove_agent(call: Call, _: Input) -> Reply:
    """Take an agent that holds no live lease off the roster."""
    await call.stores.roster.remove(call.caller, call.path["name"])
    return {"removed": True}
