"""Random calls and expiries, against the model. After each step the hub must agree with it, and with itself."""

import os
from typing import get_args

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from hub.missions.models import Status
from tests.harness.client import MOMENT
from tests.harness.model import Model
from tests.harness.model_records import CLOSED, HAND_OVER, LEASED, MOST_ROUNDS, POISON_AFTER, Change, Fleet
from tests.harness.site import Site
from tests.harness.waiting import until

ROLES = {"ada": "code", "bob": "code", "cy": "critic", "lee": "lead"}
POOLED = {"ada", "cy"}
SKILLS = {"ada": ("GPU",), "bob": ("gpu", "rust")}
COMPARED = (
    *("id", "status", "assignee", "reserved_for", "assigned_to", "gate", "priority", "require_review"),
    *("attempts", "approve_first", "result", "result_outdated", "reviewer"),
)
# A wait that no run outlasts.
HOUR_S = 3600
# Without a seed, every run makes the same calls. `make state-machine` gives a random one.
SEED = os.environ.get("STATE_MACHINE_SEED")

agents = st.sampled_from(sorted(ROLES))
anyone = st.sampled_from([*sorted(ROLES), "human"])
projects = st.sampled_from(["general", "site"])
gates = st.sampled_from([None, None, None, "boss", "critic"])
statuses = st.sampled_from(get_args(Status))
leases = st.sampled_from([None, None, 60])
notes = st.sampled_from([None, "a note", HAND_OVER])
positions = st.integers(0, 1000)
skills = st.sampled_from([(), ("gpu",), ("Rust",), ("arm", "gpu"), ("gpu", "Rust")])
results = st.sampled_from(["text", {"list": []}])
# Nobody on the roster is called dee.
assignees = st.sampled_from(["ada", "bob", "dee"])
scopes = st.sampled_from(["hub", "general", "site", "ada", "bob", "cy"])
TERMS = {
    "requires": skills,
    "reserved_for": assignees | st.just(""),
    "max_attempts": st.sampled_from([2, 3, ""]),
    "max_minutes": st.sampled_from([30, ""]),
    "approve_first": st.sampled_from([True, False]),
}
some_terms = st.lists(st.sampled_from(sorted(TERMS)), max_size=2).flatmap(
    lambda names: st.fixed_dictionaries({name: TERMS[name] for name in names})
)
endings = st.sampled_from(
    [
        Change("blocked", note=HAND_OVER),
        Change("failed"),
        Change("review"),
        Change("queued", retry_after=HOUR_S),
        Change(approve_first=True),
    ]
)


def one_field(**fields):
    return st.one_of(*(st.fixed_dictionaries({name: values}) for name, values in fields.items()))


def has(condition):
    return precondition(lambda self: any(map(condition, self.model.missions.values())))


def is_queued(mission):
    return mission.status == "queued"


def is_held(mission):
    return mission.status in LEASED


def is_attempted(mission):
    return mission.is_attempted_by(mission.holder)


def awaits_approval(mission):
    return mission.blocked_for == "approval"


def is_for_a_critic(mission):
    return mission.is_for_a_critic


def is_under_review(mission):
    return mission.reviewer


def answer(reply):
    body = reply.json()
    return body.get("reason") or body.get("code") or body["task"]["id"]


class Hub(RuleBasedStateMachine):
    """Calls go to one of two replicas: on the `lapsing` one, a pool worker's reservation lapses at once."""

    def __init__(self, site, clients, strict):
        super().__init__()
        site.wipe()
        self.site, self.clients, self.strict = site, clients, strict
        self.boss = clients[False, True]
        self.fleet = Fleet(
            strict, {"general": 1, "site": 2}, ROLES, POOLED, {"bob": ["site"]} if strict else {}, dict(SKILLS)
        )
        self.model = Model(self.fleet)
        self.boss.project("site", capacity=2)
        # The roster learns an agent's wall from its calls, so it registers with its own token.
        self.tokens = {name: self.boss.mint(name, *projects) for name, projects in self.fleet.walls.items()}
        for name in ROLES:
            self.register(name)

    def call(self, agent, method, path, body, lapsing=False):
        own = {"authorization": f"Bearer {self.tokens[agent]}"} if agent in self.tokens else {}
        return self.clients[lapsing, agent == "human"].http.request(method, path, json=body, headers=own)

    def register(self, name):
        capabilities = [ROLES[name], *self.fleet.skills.get(name, ())]
        agent = {"name": name, "capabilities": capabilities, "kind": "cowork" if name in POOLED else "sdk"}
        assert self.call(name, "POST", "/api/agents/register", agent).is_success

    def sweep(self, lapsing=False):
        settings = {"reservation_ttl_min": 0 if lapsing else 30, "poison_after": POISON_AFTER, "retry_delay_s": HOUR_S}
        while self.site.expire_overdue(**settings):
            pass

    def let_reservations_lapse(self):
        """Or the next call would do it, even if refused, and only for the mission that it names."""
        if any(mission.lapsed for mission in self.model.missions.values()):
            self.sweep()

    def pick(self, position, condition=None):
        missions = list(filter(condition, self.model.missions.values()))
        return missions[position % len(missions)]

    @initialize(terms=st.tuples(some_terms, some_terms, some_terms), ending=endings)
    def begin(self, terms, ending):
        """With work under way, since random calls alone seldom get as far as a full project or a review."""
        self.create("lee", "general", 2, "critic", False, False, {"max_attempts": 2} | terms[0])
        self.create("ada", "site", 2, None, False, False, {"requires": ("gpu",)} | terms[1])
        self.create("lee", "site", 2, "critic", False, False, terms[2])
        self.create("cy", "general", 3, None, False, False, {})
        self.ask_for_work(["ada", "bob", "cy"])
        if any(map(is_attempted, self.model.missions.values())):
            self.end_an_attempt(0, ending, None, False)

    @precondition(lambda self: len(self.model.missions) < 6)
    @rule(
        agent=anyone,
        project=projects,
        priority=st.integers(1, 3),
        gate=gates,
        goal=st.booleans(),
        flag=st.booleans(),
        terms=some_terms,
    )
    def create(self, agent, project, priority, gate, goal, flag, terms):
        terms = terms | {"priority": priority, "gate": gate}
        body = {"title": "goal: x" if goal else "x", "project": project, "require_review": flag or None}
        reply = self.call(agent, "POST", "/api/tasks", body | terms | {"created_by": agent})
        assert reply.json().get("task", {}).get("id") == self.model.create(agent, project, goal, flag, Change(**terms))

    @rule(agent=agents, position=st.none() | positions, project=st.none() | projects)
    def claim(self, agent, position, project):
        id = None if position is None else self.pick(position).id
        reply = self.call(agent, "POST", "/api/tasks/claim", {"agent": agent, "id": id, "project": project})
        assert answer(reply) in self.model.claim(agent, id, project)

    @has(is_queued)
    @rule(agents=st.permutations(sorted(ROLES)))
    def ask_for_work(self, agents):
        for agent in agents:
            self.claim(agent, None, None)

    @has(lambda mission: mission.status not in CLOSED)
    @rule(position=positions, others=st.lists(positions, max_size=2), delayed=st.sampled_from([False, False, True]))
    def tie(self, position, others, delayed):
        mission = self.pick(position, lambda mission: mission.status not in CLOSED)
        depends_on = list(dict.fromkeys(self.pick(other).id for other in others))
        change = {"agent": "human", "depends_on": depends_on, "not_before": "2999-01-01" if delayed else ""}
        reply = self.boss.call("PATCH", f"/api/tasks/{mission.id}", change)
        assert (reply.status_code == 200) == self.model.tie(mission, depends_on, delayed), reply.text

    @rule(position=positions, project=projects, release=st.booleans())
    def rearrange(self, position, project, release):
        self.patch(self.pick(position), "human", Change(project=project, release=release), False)

    @rule(
        position=positions,
        agent=st.just("human") | anyone,
        field=one_field(**TERMS, body=st.sampled_from(["one", "two"]), result=results, release=st.just(True)),
        lapsing=st.booleans(),
    )
    def steer(self, position, agent, field, lapsing):
        self.patch(self.pick(position), agent, Change(**field), lapsing)

    @has(awaits_approval)
    @rule(position=positions, agent=st.just("human") | anyone, lapsing=st.booleans())
    def approve(self, position, agent, lapsing):
        self.patch(self.pick(position, awaits_approval), agent, Change("queued"), lapsing)

    @has(is_attempted)
    @rule(position=positions, change=endings, result=st.none() | results, lapsing=st.booleans())
    def end_an_attempt(self, position, change, result, lapsing):
        mission = self.pick(position, is_attempted)
        self.patch(mission, mission.holder, change._replace(result=result), lapsing)

    @has(is_queued)
    @rule(position=positions, agent=agents, change=endings, result=st.none() | results, lapsing=st.booleans())
    def make_an_attempt(self, position, agent, change, result, lapsing):
        mission = self.pick(position, is_queued)
        self.patch(mission, agent, Change("in_progress"), False)
        if is_held(mission):
            self.patch(mission, agent, change._replace(result=result), lapsing)

    @has(is_for_a_critic)
    @rule(agent=st.sampled_from(["cy", "lee", "ada"]), position=st.none() | positions)
    def claim_review(self, agent, position):
        id = None if position is None else self.pick(position, lambda mission: mission.status != "queued").id
        reply = self.call(agent, "POST", "/api/reviews/claim", {"agent": agent, "id": id})
        assert answer(reply) in self.model.claim_review(agent, id)

    @has(is_for_a_critic)
    @rule(
        position=positions,
        agent=st.sampled_from(["cy", "lee", "human"]),
        change=st.sampled_from([Change("queued"), Change("done"), Change("discarded"), Change(release=True)]),
        claimant=st.sampled_from(["cy", "lee", None]),
    )
    def judge(self, position, agent, change, claimant):
        if claimant:
            self.claim_review(claimant, None)
        self.patch(self.pick(position, is_for_a_critic), agent, change, False)

    @has(is_under_review)
    @rule(position=positions)
    def abandon_a_review(self, position):
        mission = self.pick(position, is_under_review)
        renewal = {"agent": mission.reviewer, "id": mission.id, "lease_minutes": MOMENT}
        self.sweep_at(self.call(mission.reviewer, "POST", "/api/reviews/claim", renewal).json()["task"]["review_until"])
        mission.reviewer = None

    def sweep_at(self, deadline):
        until(lambda: self.boss.get("/api/state", limit=1)["now"] >= deadline)
        self.sweep()

    @rule(position=positions, agent=st.none() | anyone, status=statuses, note=notes, lapsing=st.booleans())
    def move(self, position, agent, status, note, lapsing):
        self.patch(self.pick(position), agent, Change(status, note=note), lapsing)

    @has(lambda mission: mission.holder)
    @rule(position=positions, status=st.none() | statuses | st.just("queued"), lease_minutes=leases)
    def report(self, position, status, lease_minutes):
        """The last holder goes on, whatever has happened since."""
        mission = self.pick(position, lambda mission: mission.holder)
        self.patch(mission, mission.holder, Change(status, lease_minutes=lease_minutes), False)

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
        self.let_reservations_lapse()
        before = self.boss.snapshot()
        reply = self.call(agent, "PATCH", f"/api/tasks/{mission.id}", change._asdict() | {"agent": agent}, lapsing)
        event = self.model.patch(mission, agent, change, lapsing)

        after = self.boss.snapshot()
        if event is None:
            assert (400 <= reply.status_code < 500, after) == (True, before), reply.text
        else:
            assert [entry["type"] for entry in after["log"][len(before["log"]) :]][:1] == [event], reply.text

    @has(is_held)
    @rule(position=positions, lapsing=st.booleans())
    def expire(self, position, lapsing):
        mission = self.pick(position, is_held)
        self.boss.abandon(mission.id, "human")
        self.sweep(lapsing)
        self.model.expire(mission, lapsing)

    @has(is_held)
    @rule(position=positions)
    def run_out_of_time(self, position):
        """The boss shortens the running claim's limit to nothing, and puts the mission's own back afterwards."""
        mission = self.pick(position, is_held)
        self.let_reservations_lapse()
        self.sweep_at(self.boss.patch(mission.id, "human", max_minutes=MOMENT)["must_end_at"])
        self.model.time_out(mission)
        self.boss.patch(mission.id, "human", max_minutes=mission.max_minutes or "")

    @has(lambda mission: mission.requires)
    @rule(agent=agents, skills=skills)
    def retrain(self, agent, skills):
        self.model.retrain(agent, skills)
        self.register(agent)
        self.sweep()

    def set_pause(self, scope, **body):
        path = "hub" if scope == "hub" else f"agents/{scope}" if scope in ROLES else f"projects/{scope}"
        return self.boss.ok("PATCH", f"/api/{path}", body)

    @precondition(lambda self: len(self.fleet.paused) < 2)
    @rule(scope=scopes, stop=st.booleans(), agent=agents, lasts=st.sampled_from([False, False, True]))
    def pause(self, scope, stop, agent, lasts):
        assert self.set_pause(scope, paused=True, stop=stop).get("stopped", []) == self.model.pause(scope, stop)
        self.claim(agent, None, None)
        self.claim_review("cy", None)
        if not lasts:
            self.resume(sorted(self.fleet.paused).index(scope))

    @precondition(lambda self: self.fleet.paused)
    @rule(position=positions)
    def resume(self, position):
        scope = sorted(self.fleet.paused)[position % len(self.fleet.paused)]
        self.set_pause(scope, paused=False)
        self.fleet.paused.remove(scope)

    @has(lambda mission: mission.reserved_for)
    @rule(agent=st.sampled_from(["ada", "cy"]))
    def leave_and_return(self, agent):
        assert self.boss.call("DELETE", f"/api/agents/{agent}").is_success == self.model.remove(agent)
        self.register(agent)
        self.sweep()

    @rule(project=projects, capacity=st.integers(1, 3), attempts=TERMS["max_attempts"], minutes=TERMS["max_minutes"])
    def resize(self, project, capacity, attempts, minutes):
        limits = {"max_attempts": attempts, "max_minutes": minutes}
        self.boss.ok("PATCH", f"/api/projects/{project}", {"capacity": capacity} | limits)
        self.fleet.capacity[project], self.fleet.limits[project] = capacity, limits

    @invariant()
    def agrees_with_the_model(self):
        tasks = self.boss.get("/api/tasks")["tasks"]
        for task, mission in zip(tasks, self.model.missions.values(), strict=True):
            expected = {name: getattr(mission, name) for name in COMPARED}
            expected |= {"approved": mission.approved, "needs_boss": self.model.needs_boss(mission)}
            shown = task | {
                "approved": "approved_at" in task,
                "needs_boss": (task.get("needs_boss") or {}).get("reason"),
            }
            assert {name: shown.get(name) or None for name in expected} == {
                name: value or None for name, value in expected.items()
            }
            if is_held(mission):
                assert ("must_end_at" in task) == mission.limited
                assert task["lease_until"] <= task.get("must_end_at", task["lease_until"])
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
    with Site(tmp_path, BUREAU_RETRY_DELAY_S=HOUR_S, **({} if strict else {"BUREAU_BOSS_TOKEN": ""})) as site:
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
                stateful_step_count=35,
                derandomize=not SEED,
                deadline=None,
                database=None,
                phases=[Phase.generate],  # Shrinking against real processes takes minutes.
                suppress_health_check=list(HealthCheck),
            ),
        )
