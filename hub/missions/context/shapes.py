from typing import Any, NotRequired

from typing_extensions import TypedDict

from hub.brain.models import Passage
from hub.missions.models import Status


class Described(TypedDict):
    id: str
    """The mission's id."""
    title: str
    """Its title."""
    body: str
    """Its brief. A goal's is given without its bar."""


class Goal(Described):
    bar: str | None
    """The `## Bar` section of its brief, which sets the standard to meet; null if it has none."""


class ArtifactLink(TypedDict):
    label: str | None
    """What the artifact is called, or null."""
    url: str
    """Its address, or its path in the brain."""


class Dependency(TypedDict):
    id: str
    """The mission's id."""
    title: str
    """Its title."""
    status: Status
    """Its status."""
    result: NotRequired[Any]
    """Its `result`, if it has one. One that had to be cut is given as text."""
    result_outdated: NotRequired[bool]
    """True if the work was redone after that result was given."""
    note: NotRequired[str]
    """If it has closed with no current result: the last note with which its holder reported on it."""
    artifacts: list[ArtifactLink]
    """Its last 20 artifacts."""


class Remark(TypedDict):
    ts: str
    """When it was said."""
    by: str
    """Who said it: `human` for the boss, or an agent."""
    kind: str
    """`question`, `answer`, `sent_back`, `failed_attempt`, or `note` for any other of the boss's or a critic's."""
    note: str
    """What was said."""


class Context(TypedDict):
    mission: Described
    """The mission itself."""
    project: dict[str, str]
    """Its project's `id` and `label`, and its `repo` and `entity` if it has them."""
    goals: list[Goal]
    """The missions that it is under, nearest first."""
    dependencies: list[Dependency]
    """The missions that it depends on."""
    remarks: list[Remark]
    """The last 30 things that the boss and critics said about it, with its questions and failures. Oldest first."""
    passages: list[Passage]
    """The passages of the brain that best match its title and brief."""
    shortened: bool
    """True if something was left out, or cut to keep the context within 64 KiB. A text that was cut ends in `…`."""
    missing: list[str]
    """What could not be read: the ids of missions that are deleted, outside the wall or unavailable, and `brain`."""
