from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from hub.access.callers import EVERYONE, HUMAN, SYSTEM
from hub.inputs import AnyCase, Input, Listed, Name, at_most
from hub.projects.models import PROJECTS_AT_ONCE, ProjectId
from hub.times import iso

ROLES = ("critic", "lead")


def _not_reserved(name: str) -> str:
    if name in (HUMAN, SYSTEM, EVERYONE):
        raise ValueError(f'"{name}" is reserved; pick another name')
    return name


def _all_or_some(projects: list[str]) -> list[str]:
    if EVERYONE in projects and len(projects) > 1:
        raise ValueError('should be ["*"] for all projects, or else their ids')
    return projects


class NewToken(Input):
    agent: Annotated[Name, AfterValidator(_not_reserved)]
    projects: Annotated[
        list[ProjectId | Literal["*"]],
        Field(min_length=1),
        at_most(PROJECTS_AT_ONCE),
        AfterValidator(_all_or_some),
        Listed,
    ]
    roles: Annotated[list[Annotated[Literal["critic", "lead"], AnyCase]], at_most(10), Listed] = Field(
        default_factory=list
    )


class Token(TypedDict):
    id: str
    agent: str
    projects: list[str]
    roles: list[str]
    created_at: str


def token(stored: dict[str, Any]) -> Token:
    record = stored["record"]
    live = (project["id"] for project in stored.get("projects", ()) if not project.get("deleted"))
    return {
        "id": record["id"],
        "agent": record["agent"],
        "projects": list(live) if "projects" in record else [EVERYONE],
        "roles": list(record.get("roles", ())),
        "created_at": iso(record["created_at"]),
    }
