"""What the state machine's model knows of a mission, of a change to one, and of the fleet."""

from dataclasses import dataclass, field
from typing import NamedTuple

LEASED = ("claimed", "in_progress")
PARKED = ("blocked", "review")
CLOSED = ("done", "failed", "discarded")
POISON_AFTER = 2
MOST_ROUNDS = 3
HAND_OVER = "waiting on: review"
# The fields of a change that only a mission's filer, a lead or the boss may edit.
TERMS = ("priority", "body", "requires", "reserved_for", "max_attempts", "max_minutes", "approve_first")


@dataclass
class Mission:
    id: str
    project: str
    priority: int
    gate: str
    created_by: str
    goal: bool
    require_review: bool
    status: str = "queued"
    assignee: str | None = None
    holders: list = field(default_factory=list)
    reserved_for: str | None = None
    lapsed: bool = False
    expired_from: str | None = None
    rung: bool = False
    depends_on: list = field(default_factory=list)
    delayed: bool = False
    expiries: int = 0
    blocked_for: str | None = None
    stopped: str | None = None
    # `mild`, `boss` or `agent`: how, or by whom.
    stop: str | None = None
    rounds: int = 0
    body: str = ""
    requires: tuple = ()
    assigned_to: str | None = None
    max_attempts: int | None = None
    attempts: int = 0
    max_minutes: int | None = None
    # Whether the latest claim has a time limit.
    limited: bool = False
    approve_first: bool = False
    approved: bool = False
    result: object = None
    result_outdated: bool = False
    reviewer: str | None = None
    # The number of its latest move, among those of all missions.
    moved: int = 0

    @property
    def holder(self):
        return self.holders[-1] if self.holders else None

    @property
    def kept_for(self):
        return None if self.lapsed else self.reserved_for

    @property
    def lacks_approval(self):
        return self.approve_first and not self.approved

    @property
    def is_for_a_critic(self):
        return (self.status, self.gate) == ("review", "critic") or self.blocked_for == "hand_over"

    def is_attempted_by(self, agent):
        is_unfinished = self.status in LEASED or self.expired_from or self.blocked_for == "question"
        return bool(is_unfinished) and agent is not None and agent == self.holder

    def edits(self, change):
        """The terms to which the change gives another value."""
        kept_for = self.assigned_to or (None if change.reserved_for else self.reserved_for)
        now = {name: getattr(self, name) for name in TERMS} | {"reserved_for": kept_for}
        given = {name: value for name in TERMS if (value := getattr(change, name)) is not None}
        return {name for name, value in given.items() if (value or None) != (now[name] or None)}


class Change(NamedTuple):
    status: str | None = None
    gate: str | None = None
    priority: int | None = None
    lease_minutes: int | None = None
    note: str | None = None
    body: str | None = None
    requires: tuple | None = None
    reserved_for: str | None = None
    max_attempts: int | str | None = None
    max_minutes: int | str | None = None
    approve_first: bool | None = None
    result: object = None
    retry_after: int | None = None
    project: str | None = None
    release: bool | None = None


@dataclass
class Fleet:
    """The agents and the projects."""

    strict: bool
    capacity: dict
    roles: dict
    pooled: set
    # For each agent with a token of its own, the projects that it sees.
    walls: dict
    skills: dict
    # Of `hub`, the projects' ids and the agents' names.
    paused: set = field(default_factory=set)
    # By project: its `max_attempts` and `max_minutes`.
    limits: dict = field(default_factory=dict)

    def is_lead(self, agent):
        return agent == "human" or self.roles.get(agent) == "lead"

    def is_judge(self, agent):
        return self.is_lead(agent) or self.roles.get(agent) == "critic"

    def sees(self, agent, project):
        return project in self.walls.get(agent, self.capacity)

    def has_skills(self, agent, mission):
        has = {skill.lower() for skill in self.skills.get(agent, ())}
        return all(skill.lower() in has for skill in mission.requires)

    def pause_of(self, agent, project=None):
        """The reason that a claim is refused with, if any."""
        scopes = {"hub": "hub_paused", agent: "agent_paused", project: "project_paused"}
        return next((reason for scope, reason in scopes.items() if scope in self.paused), None)

    def limit(self, mission, name):
        return getattr(mission, name) or self.limits.get(mission.project, {}).get(name)
