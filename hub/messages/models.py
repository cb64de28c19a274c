import re
from typing import Annotated, Any, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from hub.access.callers import HUMAN
from hub.access.walls import Wall
from hub.base.errors import Invalid
from hub.base.inputs import BlankIsOmitted, Flag, Input, Numeric, OptionalName, Text, line
from hub.base.times import from_iso, iso

PAGE = 200
# A page ends early rather than hold more text than this, which is more than any one message has.
PAGE_BYTES = 2 * 1024 * 1024
UNREAD_COUNTED = 100

# A message is stored under the name that it was sent to, so each spelling has a box of its own.
BOSS_NAMES = (
    HUMAN,
    *(at + the + boss for at in ("", "@") for the in ("", "the ", "The ") for boss in ("boss", "Boss", "BOSS")),
)

MESSAGE_ID = re.compile(r"m-([0-9]{1,13})", re.IGNORECASE)
CURSOR = re.compile(r"(after|before)-([0-9]{1,14})")
# In a query string, the + of an offset that was not escaped arrives as a space.
SPACED_OFFSET = re.compile(r"^(\S+[T ]\d\d[\d:.,]*) (\d\d(?::?\d\d)?)$", re.IGNORECASE)


class NewMessage(Input):
    sender: OptionalName = Field(None, alias="from")
    to: OptionalName = None
    body: Annotated[Text, Field(min_length=1)]
    task_id: Annotated[Annotated[str, line(100)] | None, BlankIsOmitted] = None


class Inbox(Input):
    name: OptionalName = Field(None, alias="for")
    for_boss: Flag = False
    since: Annotated[Annotated[str, line(100)] | None, BlankIsOmitted] = None
    limit: Annotated[int, Field(ge=1, le=1000), Numeric] = PAGE
    cursor: Annotated[str, line(100)] | None = None

    def point(self) -> dict[str, int]:
        """Where the page starts. With no point, it is the newest messages."""
        if self.cursor:
            if not (cursor := CURSOR.fullmatch(self.cursor)):
                raise Invalid("cursor", "should be the next_cursor of an earlier reply")
            return {f"{cursor[1]}_time": int(cursor[2])}
        if self.since is None:
            return {}
        if id := MESSAGE_ID.fullmatch(self.since):
            return {"after_number": int(id[1])}
        try:
            return {"after_time": from_iso(SPACED_OFFSET.sub(r"\1+\2", self.since))}
        except ValueError:
            raise Invalid("since", "should be an ISO 8601 time or a message id") from None


class Seen(Input):
    through: Annotated[str, line(100)]

    def number(self) -> int:
        if not (id := MESSAGE_ID.fullmatch(self.through)):
            raise Invalid("through", "should be the id of a message, such as m-7")
        return int(id[1])


Message = TypedDict(
    "Message",
    {"id": str, "ts": str, "from": str, "to": str, "body": str, "task_id": str | None, "for_boss": NotRequired[bool]},
)


class Unread(TypedDict):
    unread: int
    more: bool
    read_until: str | None


class Messages(TypedDict):
    messages: list[Message]
    more: bool
    next_cursor: str | None


def is_for_boss(stored: dict[str, Any]) -> bool:
    return stored["to"] in BOSS_NAMES and stored["from"] != HUMAN


def message(stored: dict[str, Any]) -> Message:
    view: Message = {
        "id": f"m-{stored['number']}",
        "ts": iso(stored["ts"]),
        "from": stored["from"],
        "to": stored["to"],
        "body": stored["body"],
        "task_id": stored.get("task_id"),
    }
    if is_for_boss(stored):
        view["for_boss"] = True
    return view


def is_within(wall: Wall, stored: dict[str, Any]) -> bool:
    """A token with a wall sees its own messages, those about its projects' missions, and the boss's broadcasts."""
    if wall.agent in (stored["from"], stored["to"]):
        return True
    if "project" in stored:
        return stored["project"] in wall.projects
    return (stored["from"], stored["to"]) == ("human", "*")
