from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator
from typing_extensions import TypedDict

from hub.base.inputs import BlankIsOmitted, Flag, Numeric, Paging
from hub.missions.models import Statuses, Time
from hub.projects.models import ProjectId

Closed = Literal["done", "failed", "discarded"]


class Pruning(Paging):
    older_than_days: Annotated[float, Field(ge=0, le=100_000), Numeric] | None = None
    closed_before: Annotated[Time | None, BlankIsOmitted] = None
    project: ProjectId | None = None
    status: Annotated[list[Closed] | None, Statuses] = None
    dry_run: Flag = False

    @model_validator(mode="before")
    @classmethod
    def _has_no_unknown_field(cls, data: dict[str, object]) -> dict[str, object]:
        """Elsewhere one is ignored. Here a misspelt `project` or `dry_run` would delete more than was meant."""
        if unknown := next((name for name in data if name not in cls.model_fields.keys() - {"limit"}), None):
            raise ValueError(f'has the unknown field "{unknown[:100]}", so nothing was deleted')
        return data

    @field_validator("status")
    @classmethod
    def _names_a_status(cls, statuses: list[Closed] | None) -> list[Closed]:
        if not statuses:
            raise ValueError("is empty; leave it out to prune all closed missions")
        return statuses

    @model_validator(mode="after")
    def _has_one_age(self) -> Self:
        if (self.older_than_days is None) == (self.closed_before is None):
            raise ValueError("should have either older_than_days or closed_before")
        return self


class Example(TypedDict):
    id: str
    status: Closed
    title: str


class Pruned(TypedDict):
    dry_run: bool
    closed_before: str
    counts: dict[Closed, int]
    examples: list[Example]
    kept: int
    next_cursor: str | None
