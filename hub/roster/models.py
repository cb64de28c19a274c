from itertools import islice
from typing import Annotated, Any, Literal, NotRequired, cast, get_args

from pydantic import BeforeValidator
from typing_extensions import TypedDict

from hub.base.inputs import BlankIsOmitted, Flag, Input, Listed, OptionalName, Paging, Text, at_most, line
from hub.base.times import iso

Verb = Literal["editing", "reading", "executing", "thinking", "waiting_input", "waiting_permission", "blocked", "idle"]
VERBS = get_args(Verb)

FLEET_SIZE = 24
LABEL_LENGTH = 80


class SubAgent(TypedDict):
    label: str
    """What the sub-agent is called, cut to 80 characters."""
    activity: NotRequired[Verb]
    """What it is doing."""


class Agent(TypedDict):
    name: str
    """The agent's name, which identifies it."""
    kind: str
    """The runtime that it runs on, or `other` if it has not said."""
    capabilities: list[str]
    """What it says that it can do. `lead` and `critic` are roles."""
    registered_at: str
    """When it joined the roster."""
    last_seen: str
    """When it last showed a sign of life: a write, a heartbeat or a claim."""
    note: NotRequired[str]
    """The last note that it sent with a heartbeat."""
    activity: NotRequired[Verb]
    """What it last said that it was doing."""
    sub_agents: NotRequired[list[SubAgent]]
    """The sub-agents that its last heartbeat listed."""
    paused: NotRequired[bool]
    """True while the boss has paused it, so that it can claim nothing."""


def _verb(value: Any) -> str | None:
    word = value.strip().lower() if isinstance(value, str) else None
    return word if word in VERBS else None


def _activity(value: Any) -> str:
    if verb := _verb(value):
        return verb
    raise ValueError(f"unknown activity; use one of {', '.join(VERBS)}")


def _sub_agent(entry: Any) -> dict[str, str] | None:
    fields = entry if isinstance(entry, dict) else {"label": entry}
    if not isinstance(given := fields.get("label"), str | int | float) or not (label := str(given).strip()):
        return None
    verb = _verb(fields.get("activity"))
    return {"label": label[:LABEL_LENGTH]} | ({"activity": verb} if verb else {})


def _fleet(entries: Any) -> Any:
    """A fleet never fails a heartbeat: what is too long is cut, and what makes no sense is dropped."""
    return list(islice(filter(None, map(_sub_agent, entries)), FLEET_SIZE)) if isinstance(entries, list) else entries


Activity = Annotated[Verb, BeforeValidator(_activity)]


class Registration(Input):
    name: OptionalName = None
    """The agent's name. Required, unless the token says who is calling."""
    kind: Annotated[Annotated[str, line(100)] | None, BlankIsOmitted] = None
    """The runtime that it runs on. `cowork` marks an interchangeable worker, whose reservations lapse."""
    capabilities: Annotated[list[Annotated[str, line(100)]], at_most(100)] | None = None
    """What it can do: the skills that missions may require. `lead` and `critic` give those roles, unless it has a
    minted token."""


class Heartbeat(Input):
    name: OptionalName = None
    """The agent's name. Required, unless the token or the MCP session says who is calling."""
    note: Text | None = None
    """A few words on what it is working on."""
    activity: Activity | None = None
    """What it is doing now."""
    sub_agents: Annotated[list[SubAgent], BeforeValidator(_fleet)] | None = None
    """All the sub-agents that it runs now; the first 24 are kept. Leaving this out clears the list."""


class AgentFilter(Paging):
    name: OptionalName = None
    """Give only the agent with this name."""


class Removal(Input):
    requeue: Flag = False
    """Stop the missions that the agent holds, and put them back in the queue. For the boss."""
    if_holds: Annotated[list[Annotated[str, line(100)]], Listed] | None = None
    """With `requeue`: refuse if the agent holds a live lease on any mission but those with these ids."""


def agent(stored: dict[str, Any]) -> Agent:
    view = {
        "name": stored["name"],
        "kind": stored["kind"],
        "capabilities": stored["capabilities"],
        "registered_at": iso(stored["registered_at"]),
        "last_seen": iso(stored["last_seen"]),
    }
    return cast(
        Agent, view | {name: stored[name] for name in ("note", "activity", "sub_agents", "paused") if stored.get(name)}
    )
