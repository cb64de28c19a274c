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
    activity: NotRequired[Verb]


class Agent(TypedDict):
    name: str
    kind: str
    capabilities: list[str]
    registered_at: str
    last_seen: str
    note: NotRequired[str]
    activity: NotRequired[Verb]
    sub_agents: NotRequired[list[SubAgent]]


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
    kind: Annotated[Annotated[str, line(100)] | None, BlankIsOmitted] = None
    capabilities: Annotated[list[Annotated[str, line(100)]], at_most(100)] | None = None


class Heartbeat(Input):
    name: OptionalName = None
    note: Text | None = None
    activity: Activity | None = None
    sub_agents: Annotated[list[SubAgent], BeforeValidator(_fleet)] | None = None


class AgentFilter(Paging):
    name: OptionalName = None


class Removal(Input):
    requeue: Flag = False
    if_holds: Annotated[list[Annotated[str, line(100)]], Listed] | None = None


def agent(stored: dict[str, Any]) -> Agent:
    view = {
        "name": stored["name"],
        "kind": stored["kind"],
        "capabilities": stored["capabilities"],
        "registered_at": iso(stored["registered_at"]),
        "last_seen": iso(stored["last_seen"]),
    }
    return cast(Agent, view | {name: stored[name] for name in ("note", "activity", "sub_agents") if stored.get(name)})
