from typing import NotRequired

from typing_extensions import TypedDict

from hub.api.downloads import LISTS
from hub.api.endpoints import Call, Endpoints, Reply
from hub.roster.models import Agent, AgentFilter, Registration
from hub.roster.store import Roster

endpoints = Endpoints()


class OneAgent(TypedDict):
    agent: Agent
    """The agent's entry on the roster."""


class AgentList(TypedDict):
    agents: list[Agent]
    """The agents, in the order of joining."""
    next_cursor: NotRequired[str | None]
    """With `limit`: the `cursor` for the next page, or null on the last page."""


@endpoints.add("POST", "/api/agents/register", gives=OneAgent)
async def register(call: Call, registration: Registration) -> Reply:
    """Join the roster. Omitted fields keep their value."""
    return {"agent": await call.service(Roster).register(call.caller, registration)}


@endpoints.add("GET", "/api/agents", gives=AgentList, downloads=LISTS)
async def list_agents(call: Call, filter: AgentFilter) -> Reply:
    """List the roster in the order of joining, or with `name` only that agent."""
    return {"agents": call.service(Roster).find(call.caller, filter, filter.name)}
