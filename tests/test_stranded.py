"""Work that would go to the wrong agent, or to none."""

import pytest

from tests.harness.waiting import until


def reasons(boss, **filter):
    found = {
        task["id"]: task["needs_boss"]["reason"] for task in boss.get("/api/tasks", needs_boss=1, **filter)["tasks"]
    }
    assert boss.get("/api/tasks/counts", **filter)["needs_boss"] == len(found)
    return found


def settled(site, **settings):
    until(lambda: not site.expire_overdue(**settings))


def reserved(boss, agent, **fields):
    id = boss.patch(boss.working(agent, **fields), agent, status="blocked", note="Why?")["id"]
    return boss.patch(id, status="queued", note="Because")["id"]


def test_pool_claims_give_goals_only_to_leads_in_the_usual_order(agents, shared, boss, team):
    ids = [
        agents.create(title, priority=n)["id"] for n, title in enumerate(["a", "Goal: b", "c", "goal: d", "goal: e"])
    ]
    assert [agents.try_claim(agent) for agent in ("lead", "lead", "ada")] == [ids[0], "all_busy", "all_busy"]
    agents.patch(ids[0], "lead", status="done")
    assert [agents.try_claim("lead"), agents.try_claim("ada")] == ids[1:3]
    assert [agents.try_claim(agent, project="general") for agent in ("lead", "bob")] == ["all_busy", "queue_empty"]
    agents.patch(ids[2], "ada", status="done")
    assert [agents.try_claim("critic"), agents.try_claim("lead", project="general")] == ["queue_empty", ids[3]]
    assert shared.try_claim("bob") == ids[4]


def test_a_goal_needs_the_boss_while_no_lead_that_sees_it_is_active(site, agents, boss, minted):
    boss.project("site")
    here, there = (boss.create("goal: x", project=project)["id"] for project in ("general", "site"))
    assert (reasons(boss), reasons(boss, project="site")) == ({here: "no_lead", there: "no_lead"}, {there: "no_lead"})

    minted("walled", "site", roles=["lead"]).register(None)
    settled(site)
    assert reasons(boss) == {here: "no_lead"}
    agents.register("lead", "lead")
    settled(site)
    assert (reasons(boss), reasons(boss).get(boss.create("goal: y")["id"])) == ({}, None)
    agents.register("lead")
    settled(site)
    assert reasons(boss, project="site") == {}
    assert reasons(boss)[here] == "no_lead"


def test_silence_strands_a_reservation_and_a_goal_until_the_agent_is_back(own_site):
    settings = {"BUREAU_SILENCE_MIN": 0.03}
    boss = own_site.boss(own_site.replica(**settings))
    own_site.sweeper(**settings)
    with boss.watch("types=task.updated") as watch:
        boss.register("lead", "lead")
        goal, id = boss.create("goal: x")["id"], reserved(boss, "ada")
        until(lambda: boss.ids(needs_boss=1) == [goal, id])
        assert "reserved for ada" in boss.task(id)["needs_boss"]["detail"]
        assert "needs_boss" in watch.next()[1]

    def only_the_goal_while_ada_writes():
        boss.ok("POST", "/api/messages", {"from": "ada", "body": "back"})
        return boss.ids(needs_boss=1) == [goal]

    until(only_the_goal_while_ada_writes)
    until(lambda: boss.beat("lead") and goal not in boss.ids(needs_boss=1))
    assert own_site.problems() == []


def test_a_review_that_no_critic_comes_for_needs_the_boss(site, agents, boss):
    id = boss.patch(boss.create(gate="critic")["id"], status="review")["id"]
    assert reasons(boss) == {}
    site.redis.client.zadd("{bureau}:rechecks", {id[2:]: 0})
    until(lambda: site.expire_overdue(silence_min=1e-9) or boss.ids(needs_boss=1))
    assert reasons(boss) == {id: "no_critic"}
    agents.register("critic", "critic")
    settled(site)
    assert reasons(boss) == {}


def test_a_reservation_beyond_its_agents_wall_needs_the_boss(boss, minted):
    boss.project("secret")
    ada = minted("ada", "general")
    id = ada.patch(ada.working(), status="blocked", note="Why?")["id"]
    boss.patch(id, status="queued", project="secret")
    assert reasons(boss) == {id: "absent"}
    boss.patch(id, release=True)
    assert (reasons(boss), boss.try_claim("bob")) == ({}, id)


def test_a_proposal_that_nobody_parked_goes_to_the_boss_and_to_no_builder(hub, boss):
    id = hub.create("Propose project: Blog", created_by="ada")["id"]
    assert (reasons(boss), hub.try_claim("bob"), boss.ids(needs_boss=0)) == ({id: "proposal"}, "queue_empty", [])
    hub.patch(hub.claim("ada", id)["id"], "ada", status="blocked", note="waiting on: boss approval")
    assert reasons(boss) == {id: "hand_over"}
    boss.patch(id, status="queued", note="Which entity?")
    assert (reasons(boss), hub.try_claim("ada")) == ({}, id)


def test_a_wall_holds_for_what_needs_the_boss(boss, minted):
    boss.project("secret")
    ids = [boss.create("goal: x", project=project)["id"] for project in ("general", "secret")]
    assert reasons(minted("ada", "general")) == {ids[0]: "no_lead"}


def test_removing_an_agent_lapses_all_its_reservations(hub, boss):
    boss.ok("PATCH", "/api/projects/general", {"capacity": 100})
    ids = [reserved(boss, "ada") for _ in range(55)]
    hub.abandon(overdue := hub.working("ada"), "ada")
    hub.ok("DELETE", "/api/agents/ada")
    assert (hub.task(ids[-1])["reservation_lapsed"], "reserved_for" in hub.task(overdue)) == (True, False)
    assert [hub.try_claim("bob") for _ in range(56)] == [*ids, overdue]


def test_no_reservation_is_made_for_an_agent_that_has_left(hub, boss):
    id = hub.patch(hub.working("ada"), "ada", status="blocked", note="Why?")["id"]
    hub.ok("DELETE", "/api/agents/ada")
    assert ("reserved_for" in boss.patch(id, status="queued"), hub.try_claim("bob")) == (False, id)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/api/tasks", {"title": "x", "created_by": "ada"}),
        ("PATCH", "/api/tasks/t-1", {"agent": "ada", "note": "x"}),
        ("POST", "/api/tasks/claim", {"agent": "ada"}),
        ("POST", "/api/messages", {"from": "ada", "body": "x"}),
        ("POST", "/api/knowledge", {"author": "ada", "file": "a.md", "content": "x"}),
        ("POST", "/api/v1/rooms", {"by": "ada", "topic": "x"}),
        ("POST", "/api/v1/topic", {"by": "ada", "topic": "x"}),
        ("POST", "/api/v1/agents/register", {"name": "ada"}),
    ],
)
def test_any_write_counts_as_being_seen(agents, method, path, body):
    agents.create()
    joined = agents.register("ada")["last_seen"]
    until(lambda: agents.get("/api/state")["now"] > joined)
    agents.ok(method, path, body)
    assert agents.get("/api/agents")["agents"][0]["last_seen"] > joined
