"""The rules of missions in plain Python, with no index, for the state machine to compare a hub with."""

from dataclasses import dataclass, field
from typing import NamedTuple

LEASED = ("claimed", "in_progress")
PARKED = ("blocked", "review")
CLOSED = ("done", "failed", "discarded")
POISON_AFTER = 2
MOST_ROUNDS = 3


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

    @property
    def holder(self):
        return self.holders[-1] if self.holders else None


class Change(NamedTuple):
    status: str | None = None
    gate: str | None = None
    priority: int | None = None
    lease_minutes: int | None = None
    note: str | None = None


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
        self._follow_dependencies()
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
                if self.is_ready(mission) and self._is_offered(mission, agent)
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

    def _is_offered(self, mission, agent):
        if mission.reserved_for and not mission.lapsed:
            return mission.reserved_for == agent
        return self.is_lead(agent) or not (self.strict and mission.goal)

    def needs_boss(self, mission):
        """Nobody is silent for long here, so only a wall, or the boss's own name, strands a reservation."""
        holder = None if mission.lapsed else mission.reserved_for
        is_stranded = (
            self.is_ready(mission) and holder and (holder == "human" or not self.sees(holder, mission.project))
        )
        return bool(is_stranded) or mission.status == "blocked" or (mission.status, mission.gate) == ("review", "boss")

    def remove(self, agent):
        """It leaves the roster and joins again. False if it holds a lease."""
        if any(mission.status in LEASED and mission.assignee == agent for mission in self.missions.values()):
            return False
        for mission in self.missions.values():
            mission.lapsed |= mission.reserved_for == agent
        return True

    def expire(self, mission, lapsing):
        status, holder, expiries = mission.status, mission.assignee, mission.expiries + 1
        self._move(mission, "queued" if expiries < POISON_AFTER else "blocked", None)
        mission.expiries = expiries
        if mission.status == "blocked":
            mission.assignee, mission.blocked_for = None, "poisoned"
            return
        mission.expired_from, mission.reserved_for = status, holder
        mission.lapsed = lapsing and holder in self.pooled
        self._follow_dependencies(just_reserved=mission)

    def patch(self, mission, agent, change, lapsing=False):
        """The event that the change emits, or None if it is refused."""
        status, gate, was = change.status, change.gate, mission.status
        has_own_token = self.strict and mission.holder in ("human", *self.walls)
        rights = agent or (mission.holder if len(set(mission.holders)) == 1 and not has_own_token else None)
        late = change.lease_minutes and mission.expired_from and rights == mission.holder
        to = status or (mission.expired_from if late else was)
        if was in CLOSED and to not in CLOSED and self._would_loop(mission, mission.depends_on):
            return None
        if not self.sees(agent, mission.project) or self._lease_objects(mission, agent, rights, to, change):
            return None
        if agent != "human" and self._rights_object(mission, agent, rights, to, change):
            return None

        is_order = to != was or (agent == "human" and status and change.note)
        could_go_on = was in LEASED or mission.expired_from or mission.blocked_for == "poisoned" or to == "blocked"
        stops = mission.holder not in (None, rights) and to not in LEASED and is_order and could_go_on
        goes_round = (
            agent != "human"
            and to == "queued" != was
            and mission.blocked_for not in ("dependency", "poisoned", "rounds")
        )
        if to == "queued" and mission.blocked_for == "dependency":
            mission.depends_on = [id for id in mission.depends_on if not self._is_dead(id)]
        mission.gate = gate or mission.gate
        mission.priority = change.priority or mission.priority
        if self.strict and (gate == "boss" or (to == "review" != was and mission.gate == "boss")):
            mission.require_review = True
        if to != was:
            mission.rounds *= mission.blocked_for != "rounds"
            self._move(mission, to, rights)
            mission.lapsed = lapsing and mission.reserved_for in self.pooled
            mission.rounds = 0 if agent == "human" else mission.rounds + goes_round
        if stops:
            self._stop(mission, "boss" if agent == "human" else "agent")
        elif was in PARKED and to == "queued" and rights != mission.holder:
            self._stop(mission, "mild")
        if to == "blocked" and (to != was or (agent == "human" and status and change.note)):
            mission.expiries *= mission.blocked_for != "poisoned"
            mission.blocked_for = "stopped" if agent == "human" else "question"
        self._follow_dependencies(mission if to != was else None, lapsing)
        if goes_round and mission.status == "queued" and mission.rounds >= MOST_ROUNDS:
            self._park(mission, "rounds", mission.reserved_for)

        if to == "review" and mission.gate == "boss":
            rings = self.is_judge(agent) and bool(status or gate) and not mission.rung
            mission.rung |= rings
            return "task.review" if rings else "task.updated"
        if to == was or to == "discarded" or (to in LEASED and was in LEASED):
            return "task.updated"
        return "task.claimed" if to in LEASED else "task.requeued" if to == "queued" else f"task.{to}"

    def _lease_objects(self, mission, agent, rights, to, change):
        was, status, lease = mission.status, change.status, change.lease_minutes
        own = rights is not None and rights == mission.holder
        stop = mission.stop if rights and mission.stopped == rights else None
        sent_back = was == "queued" and stop == "mild"
        reopens = self.is_lead(agent) and was in CLOSED and to == "queued" and stop != "boss"
        by_role = (was == "review" and not own) or (to not in LEASED if stop == "mild" else reopens)
        has_no_lease = (stop and not (sent_back and to in LEASED)) if own else rights in mission.holders
        lost = agent != "human" and has_no_lease and not (self.is_judge(agent) and not lease and by_role)
        slot_is_gone = not (mission.goal or self._has_room(mission.project))
        objections = [
            lost and (status or lease),
            lease and not status and to not in LEASED,
            lease and own and was in (*CLOSED, "review") and to in LEASED,
            own and (mission.expired_from or sent_back) and to in LEASED and slot_is_gone,
            status in LEASED and was in LEASED and rights not in (None, "human", mission.assignee),
        ]
        return any(objections)

    def _rights_object(self, mission, agent, rights, to, change):
        gate, priority, lease = change.gate, change.priority, change.lease_minutes
        was, lead, judge = mission.status, self.is_lead(agent), self.is_judge(agent)
        moves, claims, new_gate = to != was, to in LEASED and was not in LEASED, gate or mission.gate
        finishes, in_boss_review = moves and to == "done", was == "review" and mission.gate == "boss"
        objections = [
            rights is None and (claims or (len(set(mission.holders)) > 1 and (moves or lease))),
            was in CLOSED and moves and not lead,
            mission.blocked_for == "poisoned" and moves and to not in CLOSED and not lead,
            gate == "critic" and not lead,
            moves and in_boss_review,
            moves and to == "review" and new_gate == "boss" and not judge,
            finishes and was == "review" and new_gate == "boss",
            finishes and was != "review" and mission.require_review,
        ]
        if self.strict:
            own = rights is not None and rights == mission.holder
            open_to_all = was == "queued" and (claims or (to == "discarded" and rights == mission.created_by))
            edits = priority not in (None, mission.priority) or (to == "queued" and mission.blocked_for == "dependency")
            objections += [
                (moves or (lease and to in LEASED)) and not (own or judge or open_to_all),
                moves and mission.blocked_for in ("stopped", "rounds"),
                edits and (in_boss_review or not (lead or rights == mission.created_by)),
                was in CLOSED and not lead and (gate or priority),
                gate == "critic" and mission.gate == "boss" and mission.require_review,
                finishes and was == "review" and (own or not judge),
                finishes and gate == "boss",
            ]
        return any(objections)

    def _would_loop(self, mission, depends_on):
        others = (self.missions[id] for id in depends_on)
        return any(
            other is mission or (other.status not in CLOSED and self._would_loop(mission, other.depends_on))
            for other in others
        )

    def _is_dead(self, id):
        return self.missions[id].status in ("failed", "discarded")

    def _follow_dependencies(self, just_reserved=None, lapsing=False):
        """A reservation that is made and parked in one step has had no time to lapse."""
        for mission in self.missions.values():
            is_doomed = any(map(self._is_dead, mission.depends_on))
            if mission.status == "queued" and is_doomed:
                has_lapsed = mission.lapsed and mission is not just_reserved
                self._park(mission, "dependency", None if has_lapsed else mission.reserved_for)
            elif mission.blocked_for == "dependency" and not is_doomed:
                self._move(mission, "queued", None)
                mission.lapsed = lapsing and mission.reserved_for in self.pooled

    def _park(self, mission, reason, assignee):
        self._move(mission, "blocked", None)
        mission.assignee, mission.blocked_for = assignee, reason
        self._stop(mission, "mild")

    def _stop(self, mission, how):
        mission.expired_from = None
        if mission.holder and not (how == "mild" and mission.stopped == mission.holder):
            mission.stopped, mission.stop = mission.holder, how

    def _has_room(self, project):
        at_work = [m for m in self.missions.values() if m.project == project and m.status in LEASED and not m.goal]
        return len(at_work) < self.capacity[project]

    def _move(self, mission, to, agent):
        was, poisoned = mission.status, mission.blocked_for == "poisoned"
        if to in LEASED and was not in LEASED:
            mission.holders.append(agent)
            mission.assignee, mission.stopped = agent, None if mission.stopped == agent else mission.stopped
        elif (was == "queued" or (poisoned and to in CLOSED)) and agent == mission.holder:
            mission.assignee = agent
        mission.reserved_for = mission.assignee if to == "queued" and was in PARKED else None
        if to == "queued":
            mission.assignee = None
        if poisoned or (was in LEASED and to not in LEASED):
            mission.expiries = 0
        mission.status, mission.blocked_for = to, None
        mission.lapsed, mission.expired_from, mission.rung = False, None, False
