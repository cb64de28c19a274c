"""Random calls and expiries, against the model. After each step the hub must agree with it, and with itself."""

import os
from typing import get_args

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from hub.missions.models import Status
from tests.harness.model import CLOSED, LEASED, MOST_ROUNDS, POISON_AFTER, Change, Model
from tests.harness.site import Site

ROLES = {"ada": "code", "bob": "code", "cy": "critic", "lee": "lead"}
POOLED = {"ada", "cy"}
# Without a seed, every run makes the same calls. `make state-machine` gives a random one.
SEED = os.environ.get("STATE_MACHINE_SEED")

agents = st.sampled_from(sorted(ROLES))
anyone = st.sampled_from([*sorted(ROLES), "human"])
projects = st.sampled_from(["general", "site"])
gates = st.sampled_from([None, None, None, "boss", "critic"])
statuses = st.sampled_from(get_args(Status))
leases = st.sampled_from([None, None, 60])
notes = st.sampled_from([None, "a note"])
positions = st.integers(0, 1000)
has_missions = precondition(lambda self: self.model.missions)


class Hub(RuleBasedStateMachine):
    """Calls go to one of two replicas: on the `lapsing` one, a pool worker's reservation lapses at once."""

    def __init__(self, site, clients, strict):
        super().__init__()
        site.wipe()
        self.site, self.clients, self.strict = site, clients, strict
        self.boss = clients[False, True]
        self.model = Model(strict, {"general": 1, "site": 2}, ROLES, POOLED, {"bob": ["site"]} if strict else {})
        self.boss.project("site", capacity=2)
        for name, role in ROLES.items():
            self.boss.register(name, role, kind="cowork" if name in POOLED else "sdk")
        self.tokens = {name: self.boss.mint(name, *projects) for name, projects in self.model.walls.items()}

    def call(self, agent, method, path, body, lapsing=False):
        own = {"authorization": f"Bearer {self.tokens[agent]}"} if agent in self.tokens else {}
        return self.clients[lapsing, agent == "human"].http.request(method, path, json=body, headers=own)

    def pick(self, position, statuses=None):
        missions = [m for m in self.model.missions.values() if statuses is None or m.status in statuses]
        return missions[position % len(missions)]

    @precondition(lambda self: len(self.model.missions) < 5)
    @rule(
        agent=anyone, project=projects, priority=st.integers(1, 3), gate=gates, goal=st.booleans(), flag=st.booleans()
    )
    def create(self, agent, project, priority, gate, goal, flag):
        body = {"title": "goal: x" if goal else "x", "project": project, "priority": priority, "gate": gate}
        reply = self.call(agent, "POST", "/api/tasks", body | {"created_by": agent, "require_review": flag or None})
        assert reply.json().get("task", {}).get("id") == self.model.create(agent, project, priority, gate, goal, flag)

    @has_missions
    @rule(agent=agents, position=st.none() | positions, project=st.none() | projects)
    def claim(self, agent, position, project):
        id = None if position is None else self.pick(position).id
        reply = self.call(agent, "POST", "/api/tasks/claim", {"agent": agent, "id": id, "project": project}).json()
        assert (reply.get("code") or reply["task"]["id"]) == self.model.claim(agent, id, project)

    @precondition(lambda self: any(mission.status not in CLOSED for mission in self.model.missions.values()))
    @rule(position=positions, others=st.lists(positions, max_size=2), delayed=st.sampled_from([False, False, True]))
    def tie(self, position, others, delayed):
        mission = self.pick(position, set(get_args(Status)) - set(CLOSED))
        depends_on = list(dict.fromkeys(self.pick(other).id for other in others))
        change = {"agent": "human", "depends_on": depends_on, "not_before": "2999-01-01" if delayed else ""}
        reply = self.boss.call("PATCH", f"/api/tasks/{mission.id}", change)
        assert (reply.status_code == 200) == self.model.tie(mission, depends_on, delayed), reply.text

    @has_missions
    @rule(position=positions, project=projects, release=st.booleans())
    def rearrange(self, position, project, release):
        self.boss.patch((mission := self.pick(position)).id, "human", project=project, release=release)
        self.model.rearrange(mission, project, release)

    @has_missions
    @rule(position=positions, agent=st.none() | anyone, status=statuses, note=notes, lapsing=st.booleans())
    def move(self, position, agent, status, note, lapsing):
        self.patch(self.pick(position), agent, Change(status, note=note), lapsing)

    @precondition(lambda self: any(mission.holder for mission in self.model.missions.values()))
    @rule(position=positions, status=st.none() | statuses | st.just("queued"), lease_minutes=leases)
    def report(self, position, status, lease_minutes):
        """The last holder goes on, whatever has happened since."""
        held = [mission for mission in self.model.missions.values() if mission.holder]
        mission = held[position % len(held)]
        self.patch(mission, mission.holder, Change(status, lease_minutes=lease_minutes), False)

    @has_missions
    @rule(
        position=positions,
        agent=st.none() | anyone,
        status=st.none() | st.sampled_from(["review", "done", "in_progress"]),
        gate=gates,
        priority=st.none() | st.integers(1, 3),
        lease_minutes=leases,
        lapsing=st.booleans(),
    )
    def edit(self, position, agent, status, gate, priority, lease_minutes, lapsing):
        self.patch(self.pick(position), agent, Change(status, gate, priority, lease_minutes), lapsing)

    def patch(self, mission, agent, change, lapsing):
        if mission.lapsed:
            self.site.expire_overdue()  # Or the call would do it, even if refused.
        before = self.boss.snapshot()
        reply = self.call(agent, "PATCH", f"/api/tasks/{mission.id}", change._asdict() | {"agent": agent}, lapsing)
        event = self.model.patch(mission, agent, change, lapsing)

        after = self.boss.snapshot()
        if event is None:
            assert (400 <= reply.status_code < 500, after) == (True, before)
        else:
            assert [entry["type"] for entry in after["log"][len(before["log"]) :]][:1] == [event], reply.text

    @precondition(lambda self: any(mission.status in LEASED for mission in self.model.missions.values()))
    @rule(position=positions, lapsing=st.booleans())
    def expire(self, position, lapsing):
        mission = self.pick(position, LEASED)
        self.boss.abandon(mission.id, "human")
        self.site.expire_overdue(reservation_ttl_min=0 if lapsing else 30, poison_after=POISON_AFTER)
        self.model.expire(mission, lapsing)

    @precondition(lambda self: any(mission.reserved_for for mission in self.model.missions.values()))
    @rule(agent=st.sampled_from(["ada", "cy"]))
    def leave_and_return(self, agent):
        assert self.boss.call("DELETE", f"/api/agents/{agent}").is_success == self.model.remove(agent)
        self.boss.register(agent, ROLES[agent], kind="cowork")

    @rule(project=projects, capacity=st.integers(1, 3))
    def resize(self, project, capacity):
        self.boss.ok("PATCH", f"/api/projects/{project}", {"capacity": capacity})
        self.model.capacity[project] = capacity

    @invariant()
    def agrees_with_the_model(self):
        fields = ("id", "status", "assignee", "reserved_for", "gate", "priority", "require_review")
        tasks = self.boss.get("/api/tasks")["tasks"]
        expected = [[getattr(mission, name) for name in fields] for mission in self.model.missions.values()]
        assert [[task.get(name) for name in fields] for task in tasks] == expected
        ready = [mission.id for mission in self.model.missions.values() if self.model.is_ready(mission)]
        assert self.boss.ids(status="queued", ready=1) == ready
        waiting = [mission.id for mission in self.model.missions.values() if self.model.needs_boss(mission)]
        assert self.boss.ids(needs_boss=1) == waiting
        assert all((task["status"] in LEASED) == bool(task["lease_until"]) for task in tasks)

    @invariant()
    def indexes_agree_with_the_records(self):
        assert self.site.problems() == []


@pytest.mark.parametrize("strict", [True, False], ids=["strict", "shared"])
def test_the_hub_follows_the_rules(tmp_path, strict):
    with Site(tmp_path, **({} if strict else {"BUREAU_BOSS_TOKEN": ""})) as site:
        clients = {}
        for lapsing in (False, True):
            replica = site.replica(BUREAU_RESERVATION_TTL_MIN=0 if lapsing else 30, BUREAU_MOST_ROUNDS=MOST_ROUNDS)
            clients[lapsing, False] = site.client(replica)
            clients[lapsing, True] = site.boss(replica) if strict else site.client(replica)

        def new_hub():
            return Hub(site, clients, strict)

        run_state_machine_as_test(
            seed(int(SEED))(new_hub) if SEED else new_hub,
            settings=settings(
                max_examples=int(os.environ.get("STATE_MACHINE_RUNS", 6)),
                stateful_step_count=50,
                derandomize=not SEED,
                deadline=None,
                database=None,
                phases=[Phase.generate],  # Shrinking against real processes takes minutes.
                suppress_health_check=list(HealthCheck),
            ),
        )
