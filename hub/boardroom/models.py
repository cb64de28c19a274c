"""What callers send about the boardroom."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hub.base.errors import Invalid
from hub.base.inputs import AnyCase, BlankIsOmitted, Input, Name, Numeric, Paging, Title, at_most, line
from hub.missions.models import LONGEST_WAIT_S, MissionId
from hub.projects.models import ProjectId

LOBBY = "lobby"
SEATS = 6
MESSAGE_LENGTH = 4000
MOST_OPTIONS = 10


def _distinct(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("should all differ")
    return options


def _not_the_chair(name: str) -> str:
    if name.casefold() == "chair":
        raise ValueError('"chair" is reserved; pick another name')
    return name


RoomId = Annotated[str, Field(pattern=r"^(lobby|r-[0-9]{1,12})$"), AnyCase]
Options = Annotated[
    list[Annotated[str, line(200)]], Field(min_length=2), at_most(MOST_OPTIONS), AfterValidator(_distinct)
]
Word = Annotated[Annotated[str, line(100)] | None, BlankIsOmitted]
Paragraph = Annotated[str, line(MESSAGE_LENGTH)]


class InRoom(Input):
    room: RoomId = LOBBY
    token: str | None = None


class Watching(InRoom):
    # Also send `room_changed` when something changes that has no event, such as a seat being reserved.
    changes: bool = False


class RoomFilter(Paging):
    task_id: Annotated[MissionId | None, BlankIsOmitted] = None


class Registration(InRoom):
    name: Annotated[Name, AfterValidator(_not_the_chair)]
    role: Word = None
    emoji: Annotated[Annotated[str, line(16)] | None, BlankIsOmitted] = None
    persona: Annotated[Paragraph | None, BlankIsOmitted] = None


class Topic(Input):
    topic: Title
    by: Annotated[Name | None, BlankIsOmitted] = None


class NewRoom(Input):
    topic: Annotated[Title | None, BlankIsOmitted] = None
    task_id: Annotated[MissionId | None, BlankIsOmitted] = None
    project: ProjectId | None = None
    options: Options | None = None
    rounds: Annotated[int, Field(ge=1, le=10), Numeric] | None = None
    quorum: Annotated[int, Field(ge=1, le=SEATS), Numeric] = 1
    by: Annotated[Name | None, BlankIsOmitted] = None

    @model_validator(mode="after")
    def _is_about_something(self) -> Self:
        if not (self.topic or self.task_id):
            raise ValueError("needs a topic or a task_id")
        return self


class WithKey(Input):
    key: Annotated[str, line(200)]


class Poll(WithKey):
    after: Annotated[int, Field(ge=0, le=10**12), Numeric] | None = None
    wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT_S), Numeric] = 0


class Action(Input):
    type: Annotated[Literal["respond", "raise_hand", "propose_vote", "vote"], AnyCase]
    message: Paragraph | None = None
    question: Annotated[Paragraph | None, BlankIsOmitted] = None
    option: Annotated[str, line(200)] | None = None
    options: Options | None = None
    proposals: Options | None = None

    def for_script(self) -> dict[str, Any]:
        fields = self.model_dump(exclude_none=True, include=set(Action.model_fields))
        if proposals := fields.pop("proposals", None):
            fields.setdefault("options", proposals)
        needed = {"respond": "message", "propose_vote": "options", "vote": "option"}.get(self.type)
        if needed and needed not in fields:
            raise Invalid(needed, f"is required for {self.type}")
        return fields


class KeyedAction(Action, WithKey):
    pass
