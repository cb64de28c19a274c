"""The rules of missions in plain Python, with no index, for the state machine to compare a hub with."""

from dataclasses import dataclass, field

LEASED = ("claimed", "in_progress")
PARKED = ("blocked", "review")
CLOSED = ("done", "failed", "discarded")
POISON_AFTER = 2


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
    poisoned: bool = False

    @property
    def holder(self):
        return self.holders[-1] if self.holders else None


class Model:
    def __init__(self, strict, capacity, roles, pooled, walls):
        self.strict = strict
        self.capacity = capacity
        self.roles = roles
        self.pooled = pooled
        # For each agent with a token of its own, the projects that it sees.
        self.walls = walls
        self.missions = {}

    def is_lead(self, agent):
        return agent == "human" or self.roles.get(agent) == "lead"

    def is_judge(self, agent):
        return self.is_lead(agent) or self.roles.get(agent) == "critic"

    def sees(self, agent, project):
        return project in self.walls.get(agent, self.capacity)

    def waiting_on(self, mission):
        return [id for id in mission.depends_on if self.missions[id].status != "done"]

    def is_ready(self, mission):
        return mission.status == "queued" and not (mission.delayed or self.waiting_on(mission))

    def create(self, agent, project, priority, gate, goal, require_review):
        if (gate == "critic" and not self.is_lead(agent)) or not self.sees(agent, project):
            return None
        id = f"t-{len(self.missions) + 1}"
        required = require_review or (self.strict and gate == "boss")
        self.missions[id] = Mission(id, project, priority, gate or "boss", agent, goal, required)
        return id

    def tie(self, mission, depends_on, delayed):
        """The boss rewires it. False if that would be a cycle."""
        if self._would_loop(mission, depends_on):
            return False
        mission.depends_on, mission.delayed = depends_on, delayed
        self._park_the_stranded()
        return True

    def rearrange(self, mission, project, release):
        mission.project = project
        if release:
            mission.reserved_for, mission.lapsed = None, False

    def claim(self, agent, id=None, project=None):
        """The id that is handed out, or the code of the refusal."""
        if id is None:
            if project and not self.sees(agent, project):
                return "unknown_project"
            offered = [
                mission
                for mission in self.missions.values()
                if self.is_ready(mission) and (mission.reserved_for in (None, agent) or mission.lapsed)
                if self.sees(agent, mission.project) and project in (None, mission.project)
            ]
            if not (free := [mission for mission in offered if self._has_room(mission.project)]):
                return "all_busy" if offered else "queue_empty"
            id = min(free, key=lambda mission: mission.priority).id
        if not self.sees(agent, self.missions[id].project):
            return "not_found"
        if self.missions[id].status != "queued":
            return "not_queued"
        self._move(self.missions[id], "claimed", agent)
        return id

    def expire(self, mission, lapsing):
        status, holder, expiries = mission.status, mission.assignee, mission.expiries + 1
        self._move(mission, "queued" if expiries < POISON_AFTER else "blocked", None)
        mission.expiries = expiries
        if mission.status == "blocked":
            mission.assignee, mission.poisoned = None, True
            return
        mission.expired_from, mission.reserved_for = status, holder
        mission.lapsed = lapsing and holder in self.pooled

    def patch(self, mission, agent, status=None, gate=None, priority=None, lease_minutes=None, lapsing=False):
        """The event that the change emits, or None if it is refused."""
        has_own_token = self.strict and mission.holder in ("human", *self.walls)
        rights = agent or (mission.holder if len(set(mission.holders)) == 1 and not has_own_token else None)
        late = lease_minutes and mission.expired_from and rights == mission.holder
        to = status or (mission.expired_from if late else mission.status)
        if mission.status in CLOSED and to not in CLOSED and self._would_loop(mission, mission.depends_on):
            return None
        if not self.sees(agent, mission.project) or not self._allows(
            mission, agent, rights, to, status, gate, priority, lease_minutes
        ):
            return None

        was = mission.status
        mission.gate = gate or mission.gate
        mission.priority = priority or mission.priority
        if self.strict and (gate == "boss" or (to == "review" != was and mission.gate == "boss")):
            mission.require_review = True
        if to != was:
            self._move(mission, to, rights)
            mission.lapsed = lapsing and mission.reserved_for in self.pooled
            self._park_the_stranded()

        if to == "review" and mission.gate == "boss":
            rings = self.is_judge(agent) and bool(status or gate) and not mission.rung
            mission.rung |= rings
            return "task.review" if rings else "task.updated"
        if to == was or to == "discarded" or (to in LEASED and was in LEASED):
            return "task.updated"
        return "task.claimed" if to in LEASED else "task.requeued" if to == "queued" else f"task.{to}"

    def _allows(self, mission, agent, rights, to, status, gate, priority, lease):
        if agent == "human":
            return True
        was, lead, judge = mission.status, self.is_lead(agent), self.is_judge(agent)
        moves, claims, new_gate = to != was, to in LEASED and was not in LEASED, gate or mission.gate
        lost = agent in mission.holders and agent != mission.holder and not (judge and was == "review")
        finishes = moves and to == "done"
        objections = [
            lost and (status or lease),
            rights is None and (claims or (len(set(mission.holders)) > 1 and (moves or lease))),
            was in CLOSED and moves and not lead,
            mission.poisoned and moves and to not in CLOSED and not lead,
            gate == "critic" and not lead,
            moves and was == "review" and mission.gate == "boss",
            moves and to == "review" and new_gate == "boss" and not judge,
            finishes and was == "review" and new_gate == "boss",
            finishes and was != "review" and mission.require_review,
        ]
        if self.strict:
            own = rights is not None and rights == mission.holder
            open_to_all = was == "queued" and (claims or (to == "discarded" and rights == mission.created_by))
            objections += [
                (moves or (lease and to in LEASED)) and not (own or judge or open_to_all),
                was in CLOSED and not lead and (gate or priority),
                gate == "critic" and mission.gate == "boss" and mission.require_review,
                finishes and was == "review" and (own or not judge),
                finishes and gate == "boss",
            ]
        return not any(objections)

    def _would_loop(self, mission, depends_on):
        others = (self.missions[id] for id in depends_on)
        return any(
            other is mission or (other.status not in CLOSED and self._would_loop(mission, other.depends_on))
            for other in others
        )

    def _is_dead(self, id):
        return self.missions[id].status in ("failed", "discarded")

    def _park_the_stranded(self):
        for mission in self.missions.values():
            if mission.status == "queued" and any(map(self._is_dead, mission.depends_on)):
                reserved = None if mission.lapsed else mission.reserved_for
                self._move(mission, "blocked", None)
                mission.assignee = reserved

    def _has_room(self, project):
        at_work = [m for m in self.missions.values() if m.project == project and m.status in LEASED and not m.goal]
        return len(at_work) < self.capacity[project]

    def _move(self, mission, to, agent):
        was = mission.status
        if to in LEASED and was not in LEASED:
            mission.holders.append(agent)
            mission.assignee = agent
        elif (was == "queued" or (mission.poisoned and to in CLOSED)) and agent == mission.holder:
            mission.assignee = agent
        mission.reserved_for = mission.assignee if to == "queued" and was in PARKED else None
        if to == "queued":
            mission.assignee = None
            mission.depends_on = [id for id in mission.depends_on if not self._is_dead(id)]
        if mission.poisoned or (was in LEASED and to not in LEASED):
            mission.expiries, mission.poisoned = 0, False
        mission.status, mission.lapsed, mission.expired_from, mission.rung = to, False, None, False
