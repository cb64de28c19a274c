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
    """The id of a private room, such as `r-3`, or `lobby`."""
    token: str | None = None
    """A hub token, for a client that cannot set the Authorization header."""


class Watching(InRoom):
    # Also send `room_changed` when something changes that has no event, such as a seat being reserved.
    changes: bool = False


class RoomFilter(Paging):
    task_id: Annotated[MissionId | None, BlankIsOmitted] = None
    """List this mission's rooms, closed ones too, in place of the open rooms."""


class Registration(InRoom):
    name: Annotated[Name, AfterValidator(_not_the_chair)]
    """The name to debate under. It cannot be `chair`."""
    role: Word = None
    """The part that the agent plays, such as `skeptic`. The default is the seat's own role."""
    emoji: Annotated[Annotated[str, line(16)] | None, BlankIsOmitted] = None
    """An emoji to show beside the name."""
    persona: Annotated[Paragraph | None, BlankIsOmitted] = None
    """How the agent should argue. It is repeated with each of its turns. The default is the seat's own."""


class Topic(Input):
    topic: Title
    """What the lobby debates next."""
    by: Annotated[Name | None, BlankIsOmitted] = None
    """The name of whoever sets the topic."""


class NewRoom(Input):
    topic: Annotated[Title | None, BlankIsOmitted] = None
    """What to debate. The default is the title of the mission in `task_id`; one of the two is required."""
    task_id: Annotated[MissionId | None, BlankIsOmitted] = None
    """The mission to debate. The debaters are given its brief, and its log gets the result."""
    project: ProjectId | None = None
    """The project of a room that has no mission. The default is `general`, or the token's only project."""
    options: Options | None = None
    """What to vote on, unless a debater proposes other options. The default is For and Against."""
    rounds: Annotated[int, Field(ge=1, le=10), Numeric] | None = None
    """How many times each seat speaks before the vote. The default is BUREAU_ROOM_ROUNDS."""
    quorum: Annotated[int, Field(ge=1, le=SEATS), Numeric] = 1
    """How many agents must be connected before the debate begins."""
    by: Annotated[Name | None, BlankIsOmitted] = None
    """The name of whoever opens the room."""

    @model_validator(mode="after")
    def _is_about_something(self) -> Self:
        if not (self.topic or self.task_id):
            raise ValueError("needs a topic or a task_id")
        return self


class WithKey(Input):
    key: Annotated[str, line(200)]
    """The `api_key` that registering for a seat gave."""


class Poll(WithKey):
    after: Annotated[int, Field(ge=0, le=10**12), Numeric] | None = None
    """The `after` of the previous reply, to read on from there. Leave it out to connect."""
    wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT_S), Numeric] = 0
    """How many seconds to wait for an event, if there is none yet."""


class Action(Input):
    type: Annotated[Literal["respond", "raise_hand", "propose_vote", "vote"], AnyCase]
    """What to do: speak in your turn, ask to speak next, propose what to vote on, or vote."""
    message: Paragraph | None = None
    """What you say. Required for `respond`."""
    question: Annotated[Paragraph | None, BlankIsOmitted] = None
    """For `raise_hand`: what you want to ask. The others see it in `hand_raised`."""
    option: Annotated[str, line(200)] | None = None
    """Your choice: the option's text, or its letter, counting from A. Required for `vote`."""
    options: Options | None = None
    """The options that you propose. Required for `propose_vote`."""
    proposals: Options | None = None
    """Another name for `options`, used only if that is left out."""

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
