from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from hub.access.callers import EVERYONE, HUMAN, SYSTEM
from hub.base.inputs import AnyCase, BlankIsOmitted, Input, Listed, Name, Numeric, at_most
from hub.base.times import iso
from hub.projects.models import PROJECTS_AT_ONCE, ProjectId


def _not_reserved(name: str) -> str:
    if name in (HUMAN, SYSTEM, EVERYONE):
        raise ValueError(f'"{name}" is reserved; pick another name')
    return name


def _all_or_some(projects: list[str]) -> list[str]:
    if EVERYONE in projects and len(projects) > 1:
        raise ValueError('should be ["*"] for all projects, or else their ids')
    return projects


DailyMb = Annotated[float, Field(gt=0, le=1_000_000), Numeric]


class TokenEdit(Input):
    daily_mb: DailyMb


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
    daily_mb: Annotated[DailyMb | None, BlankIsOmitted] = None


class Token(TypedDict):
    id: str
    agent: str
    projects: list[str]
    roles: list[str]
    created_at: str
    daily_mb: float
    used_today_mb: float


def token(stored: dict[str, Any], usual_daily_mb: float) -> Token:
    record = stored["record"]
    live = (project["id"] for project in stored.get("projects", ()) if not project.get("deleted"))
    return {
        "id": record["id"],
        "agent": record["agent"],
        "projects": list(live) if "projects" in record else [EVERYONE],
        "roles": list(record.get("roles", ())),
        "created_at": iso(record["created_at"]),
        "daily_mb": record.get("daily_mb", usual_daily_mb),
        "used_today_mb": round(stored["used_today"] / 2**20, 3),
    }
