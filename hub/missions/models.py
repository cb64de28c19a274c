"""What callers send about missions."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from hub.base.errors import Invalid
from hub.base.inputs import (
    AnyCase,
    BlankIsOmitted,
    Flag,
    Input,
    Listed,
    Numeric,
    OptionalName,
    Paging,
    Revision,
    Text,
    Title,
    at_most,
    line,
)
from hub.base.times import from_iso
from hub.projects.models import PROJECTS_AT_ONCE, ProjectId
from hub.roster.models import Activity

Status = Literal["queued", "claimed", "in_progress", "blocked", "review", "done", "failed", "discarded"]
Gate = Literal["boss", "critic"]
Verdict = Literal["proposed", "approved", "rejected"]
# The lists that grow with a mission.
ListName = Literal["log", "items", "artifacts"]
ATTACHMENTS: tuple[ListName, ...] = ("items", "artifacts")

COMMENTS_LIMIT = 1024 * 1024
LONGEST_LEASE_MINUTES = 30 * 24 * 60
LONGEST_WAIT_S = 60
MOST_DEPENDENCIES = 50
LAST_TIME = from_iso("3000-01-01")

MISSION_ID = re.compile(r"t-([1-9][0-9]{0,11})", re.IGNORECASE)


def mission_number(id: str) -> int:
    """0, which no mission has, for an id of the wrong shape."""
    match = MISSION_ID.fullmatch(id.strip())
    return int(match[1]) if match else 0


def _mission_id(id: str) -> str:
    if not mission_number(id):
        raise ValueError("should be the id of a mission, such as t-7")
    return id


def _time(text: str) -> str:
    try:
        usable = not text.strip() or 0 < from_iso(text.strip()) < LAST_TIME
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("should be an ISO 8601 time, such as 2026-08-20T09:00:00Z")
    return text.strip()


def _lease(minutes: float) -> float:
    if not 0 < minutes <= LONGEST_LEASE_MINUTES:
        raise ValueError(f"should be more than 0 and at most {LONGEST_LEASE_MINUTES} (30 days)")
    return minutes


def _priority(priority: int) -> int:
    if not -1000 <= priority <= 1000:
        raise ValueError("should be a whole number from -1000 to 1000")
    return priority


def _statuses(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        value = ",".join(value)
    if not isinstance(value, str):
        return value
    if len(value) > 1000:
        raise ValueError("is over the limit of 1,000 characters")
    return list(dict.fromkeys(value.lower().replace(",", " ").split())) or None


Priority = Annotated[int, AfterValidator(_priority), Numeric]
LeaseMinutes = Annotated[float, AfterValidator(_lease), Numeric]
Reference = Annotated[Annotated[str, line(100)] | None, BlankIsOmitted]


MissionId = Annotated[str, AfterValidator(_mission_id)]
Time = Annotated[str, Field(max_length=100), AfterValidator(_time)]
# One status, or several with commas.
Statuses = BeforeValidator(_statuses, json_schema_input_type=str)


class Ties(Input):
    """What a mission waits for and belongs to. An empty list or string clears a field."""

    depends_on: Annotated[list[MissionId], at_most(MOST_DEPENDENCIES), Listed] | None = None
    parent: Annotated[str, AfterValidator(lambda id: id.strip() and _mission_id(id))] | None = None
    not_before: Time | None = None

    def for_script(self) -> dict[str, Any]:
        fields = self.given()
        if self.depends_on is not None:
            fields["depends_on"] = list(dict.fromkeys(map(mission_number, self.depends_on)))
        if self.parent is not None:
            fields["parent"] = mission_number(self.parent)
        if self.not_before is not None:
            fields["not_before"] = from_iso(self.not_before) if self.not_before else 0
        return fields


class NewMission(Ties):
    title: Title
    body: Text = ""
    priority: Priority = 3
    project: Annotated[ProjectId | None, BlankIsOmitted] = None
    gate: Annotated[Gate, AnyCase] | None = None
    require_review: Flag | None = None
    created_by: OptionalName = None


class Claim(Input):
    agent: OptionalName = None
    id: Reference = None
    lease_minutes: LeaseMinutes | None = None
    project: Annotated[list[ProjectId], at_most(PROJECTS_AT_ONCE), Listed] | None = None
    wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT_S), Numeric] = 0


class NewArtifact(Input):
    label: Annotated[Title | None, BlankIsOmitted] = None
    url: Annotated[Text, Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _url_alone(cls, data: Any) -> Any:
        return {"url": data} if isinstance(data, str) else data


class NewItem(Input):
    title: Title
    body: Text = ""


class Ruling(Input):
    id: Annotated[str, line(10), AnyCase]
    verdict: Annotated[Verdict, AnyCase]
    comment: Text | None = None


class FormRuling(Input):
    """An item as a form has it, changed or not."""

    id: Annotated[str, line(10)]
    verdict: Annotated[Verdict, AnyCase] | None = None
    comment: Text | None = None


def _comments_fit(rulings: list[Any]) -> list[Any]:
    if sum(len((ruling.comment or "").encode()) for ruling in rulings) > COMMENTS_LIMIT:
        raise ValueError("the comments of one call are over the limit of 1 MiB; send them in several")
    return rulings


FormRulings = Annotated[list[FormRuling], at_most(500), AfterValidator(_comments_fit)]


class Change(Ties):
    agent: OptionalName = None
    status: Annotated[Status, AnyCase] | None = None
    note: Annotated[Text | None, BlankIsOmitted] = None
    activity: Activity | None = None
    lease_minutes: LeaseMinutes | None = None
    lease_id: Reference = None
    if_revision: Revision | None = None
    title: Title | None = None
    body: Text | None = None
    priority: Priority | None = None
    gate: Annotated[Gate, AnyCase] | None = None
    require_review: Flag | None = None
    project: Annotated[ProjectId | None, BlankIsOmitted] = None
    release: Flag | None = None
    artifact: Annotated[NewArtifact | None, BlankIsOmitted] = None
    artifacts: Annotated[list[NewArtifact], at_most(1000)] | None = None
    items: Annotated[list[NewItem], at_most(500)] | None = None
    verdicts: Annotated[list[Ruling], at_most(500), AfterValidator(_comments_fit)] | None = None
    rulings: FormRulings | None = None
    cascade: Flag | None = None
    retry_dependency: Annotated[MissionId | None, BlankIsOmitted] = None

    def for_script(self) -> dict[str, Any]:
        fields = super().for_script()
        if fields.pop("cascade", False) and self.status != "discarded":
            raise Invalid("cascade", 'goes only with "status": "discarded"')
        if self.rulings and self.verdicts:
            raise Invalid("rulings", "takes the place of verdicts; give one of them")
        if self.retry_dependency and fields.keys() - {"agent", "retry_dependency", "note", "if_revision"}:
            raise Invalid("retry_dependency", "goes only with agent, note and if_revision")
        return fields


class MissionFilter(Paging):
    status: Annotated[list[Status] | None, Statuses] = None
    project: ProjectId | None = None
    gate: Annotated[Gate, AnyCase] | None = None
    assignee: OptionalName = None
    reserved_for: OptionalName = None
    parent: MissionId | None = None
    ready: Flag | None = None
    needs_boss: Flag | None = None
    left_for_later: Flag | None = None
    order: Annotated[Literal["oldest", "newest"], AnyCase] = "oldest"
    summary: Flag = False

    def conditions(self) -> dict[str, Any]:
        fields = self.model_dump(exclude_none=True, exclude={"limit", "cursor", "order", "summary"})
        if self.ready is not None:
            fields.setdefault("status", ["queued"])
        return fields | ({"parent": mission_number(self.parent)} if self.parent else {})


class Reading(Input):
    tail: Flag = False
    actions: Flag = False
    agent: OptionalName = None


class ListPaging(Paging):
    limit: Annotated[int, Field(ge=1, le=10**9), Numeric] = 100


class Counting(Input):
    project: ProjectId | None = None


class Decision(Input):
    """The boss's form on a capability page."""

    note: Annotated[Text | None, BlankIsOmitted] = None
    revision: Annotated[Annotated[int, Field(ge=0, le=10**12)] | None, BlankIsOmitted] = None
    approve: Flag = False
    create: Flag = False
    choice: Annotated[Literal["go_on", "discard"] | None, BlankIsOmitted] = None
    retry: Annotated[MissionId | None, BlankIsOmitted] = None
    rulings: FormRulings = Field(default_factory=list)
