import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, Self

import orjson

from hub import faults
from hub.access.callers import Caller
from hub.messages.models import message
from hub.missions import views as missions
from hub.projects.models import project
from hub.roster.models import agent
from hub.times import iso

TYPES = (
    *("agent.registered", "agent.heartbeat", "agent.removed"),
    *("task.created", "task.claimed", "task.updated", "task.review"),
    *("task.blocked", "task.requeued", "task.ready", "task.done", "task.failed", "task.deleted"),
    "message.posted",
    "knowledge.written",
    *("project.created", "project.renamed", "project.deleted", "project.pruned"),
    *("room.opened", "room.decided", "room.closed"),
    *("token.created", "token.changed", "token.revoked"),
)

SUMMARY_FIELDS = (
    *("id", "name", "title", "topic", "status", "assignee", "file", "author", "from", "to", "by", "note"),
    *("deleted", "agent", "for_boss"),
)
SUMMARY_NOTE_LENGTH = 1000

_ID = re.compile(r"([0-9]{1,14})-([0-9]{1,17})")


def _room(stored: dict[str, Any]) -> dict[str, Any]:
    task_id = f"t-{stored['mission']}" if "mission" in stored else None
    view = {
        "id": stored["id"],
        "topic": stored["topic"],
        "task_id": task_id,
        "project": stored["project"],
        "by": stored["by"],
    }
    if result := stored.get("result"):
        view |= {"winner": result.get("winner"), "votes": dict(zip(result["options"], result["counts"], strict=True))}
    return view


def _project(stored: dict[str, Any]) -> dict[str, Any]:
    view: dict[str, Any] = {**project(stored), **({"from": stored["from"]} if "from" in stored else {})}
    return view | ({"pruned": [f"t-{number}" for number in stored["pruned"]]} if "pruned" in stored else {})


_VIEWS: dict[str, Callable[[dict[str, Any]], Any]] = {
    "agent": agent,
    "message": message,
    "room": _room,
    "token": lambda stored: {"id": stored["id"], "agent": stored["agent"]},
    "knowledge": lambda stored: {
        name: stored[name] for name in ("file", "author", "bytes", "version", "deleted") if name in stored
    },
    "project": _project,
}


class EventId(NamedTuple):
    """Numbers have no gaps. An event that is live only, and not kept, has the number 0."""

    number: int
    microseconds: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        match = _ID.fullmatch(text.strip())
        return cls(int(match[1]), int(match[2])) if match else None

    def __str__(self) -> str:
        return f"{self.number}-{self.microseconds}"


class Event(NamedTuple):
    id: EventId
    type: str
    stored: dict[str, Any]

    @classmethod
    def load(cls, id: str, type: str, stored: dict[str, Any]) -> Self:
        return cls(EventId(*map(int, id.split("-"))), type, stored)

    @classmethod
    def published(cls, message: bytes) -> tuple[EventId | None, Self]:
        """The event that this one follows, if it is kept, and the event."""
        previous, id, type, data = message.split(b" ", 3)
        return EventId.parse(previous.decode()), cls.load(id.decode(), type.decode(), orjson.loads(data))

    @property
    def ts(self) -> str:
        return iso(self.id.microseconds // 1000)

    @property
    def project_key(self) -> int | None:
        """For the event of a mission or a room."""
        key: int | None = self.stored["record"]["project"] if self.type.startswith("task.") else self.stored.get("key")
        return key if self.type.startswith(("task.", "room.")) else None

    def is_for(self, caller: Caller) -> bool:
        subject = self.type.partition(".")[0]
        if self.type not in TYPES:
            return False  # A newer replica may have added it.
        if subject == "token":
            return caller.may_be_boss
        return caller.wall is None or caller.wall.sees_event(subject, self.stored)

    def ends_stream_of(self, caller: Caller) -> bool:
        """It has signed out, or its token is revoked; or its wall has moved, which it learns by connecting again."""
        if self.type == "session.ended":
            return bool(caller.session == self.stored["session"])
        if self.type == "token.revoked":
            return caller.grant is not None and caller.grant.id == self.stored["id"]
        if caller.wall and self.type.startswith("task."):
            # No event may show it a mission that has left its projects, and it would go on showing that mission.
            return self.stored["about"].get("left_project") in caller.wall.projects and not self.is_for(caller)
        return caller.wall is not None and self.type in ("project.renamed", "project.deleted") and self.is_for(caller)

    def record(self, *, with_links: bool) -> dict[str, Any]:
        subject = self.type.partition(".")[0]
        if subject == "task":
            return missions.event(self.stored, with_links=with_links)
        shortened = {"shortened": self.stored["shortened"]} if "shortened" in self.stored else {}
        return dict(_VIEWS[subject](self.stored)) | shortened

    def summary(self) -> dict[str, Any]:
        record = self.record(with_links=False)
        if "pruned" in record:
            record["note"] = f"{len(record['pruned'])} closed mission(s)"
        if len(note := record.pop("note", None) or "") > SUMMARY_NOTE_LENGTH:
            note = note[: SUMMARY_NOTE_LENGTH - 1] + "…"
        if note:
            record["note"] = note
        return {"ts": self.ts, "type": self.type} | {name: record[name] for name in SUMMARY_FIELDS if name in record}


class UnlessUnreadable:
    """Passes over an event whose record makes no sense, since it would otherwise stop all that follow it."""

    def __init__(self, event: Event) -> None:
        self._event = event

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if is_unreadable := isinstance(error, LookupError | TypeError | ValueError | AttributeError):
            faults.report("reading events", ValueError(f"passed over {self._event.id}, {self._event.type}: {error!r}"))
        return is_unreadable


def types_matching(patterns: Iterable[str], known: Iterable[str] = TYPES) -> frozenset[str]:
    """Expand patterns such as `task.*`. One that matches nothing is a typo, which would wait in silence for ever."""
    found: set[str] = set()
    for pattern in filter(None, (pattern.strip().lower() for pattern in patterns)):
        if not (matches := [type for type in known if fnmatchcase(type, pattern)]):
            raise ValueError(f'"{pattern}" matches no event type; the types are {", ".join(known)}')
        found.update(matches)
    return frozenset(found or known)
