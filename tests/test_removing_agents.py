"""The boss removes an agent that holds work, and one agent is read by its name."""

from urllib.parse import quote

from tests.test_dependencies import stuck

REMOVE = "/api/agents/ada?requeue=1"


def test_its_work_goes_back_as_a_stop_by_the_boss(agents, boss):
    claimed, started, asked, others = agents.working(), agents.working(), agents.working(), agents.working("bob")
    agents.patch(started, "ada", status="in_progress")
    agents.patch(asked, "ada", status="blocked", note="Which colour?")
    untouched = [boss.task(asked), boss.task(others)]
    assert boss.refused("DELETE", "/api/agents/ada")[:2] == (409, "holds_missions")
    assert boss.refused("DELETE", "/api/agents/ada?requeue=0")[:2] == (409, "holds_missions")

    with boss.watch() as events:
        assert boss.ok("DELETE", REMOVE) == {"removed": True, "requeued": [claimed, started]}
        assert [type for type, _ in events.take(3)] == ["task.requeued", "task.requeued", "agent.removed"]
    for id in (claimed, started):
        task = boss.task(id)
        assert (task["status"], task["assignee"], task.get("reserved_for")) == ("queued", None, None)
        assert (task["log"][-1]["by"], task["log"][-1]["to"]) == ("human", "queued")
        late = agents.call("PATCH", f"/api/tasks/{id}", {"agent": "ada", "status": "done"}).json()
        assert (late["code"], late["stopped_by"]) == ("lease_lost", "human")
        assert "taken off the roster" in late["reason"]
    assert [boss.task(asked), boss.task(others)] == untouched
    assert agents.claim("bob", claimed)["assignee"] == "bob"
    assert boss.refused("DELETE", REMOVE)[0] == 404


def test_only_the_boss_may(agents, minted):
    agents.working()
    for client in (agents, minted("lead", roles=["lead"]), minted("ada"), minted("bob", "general")):
        assert client.call("DELETE", REMOVE).status_code == 403
    assert agents.ids(assignee="ada") == ["t-1"]


def test_the_shared_token_is_the_boss(shared):
    id = shared.working()
    assert shared.ok("DELETE", "/api/agents/ada", {"requeue": True})["requeued"] == [id]


def test_an_overdue_lease_is_stopped_too(agents, boss):
    agents.abandon(id := agents.working(), "ada")
    assert boss.ok("DELETE", REMOVE)["requeued"] == [id]
    assert agents.refused_patch(id, "ada", lease_minutes=5)[1] == "lease_lost"


def test_work_whose_dependency_has_failed_is_parked_and_not_queued_for_ever(agents, boss):
    failed, _ = stuck(agents)
    boss.patch(id := agents.working(), depends_on=[failed])
    boss.ok("DELETE", REMOVE)
    assert boss.task(id)["needs_boss"]["reason"] == "dependency"


def test_many_missions_go_back_in_batches_and_a_retry_takes_nothing_more(agents, boss):
    ids = [agents.working() for _ in range(101)]
    first = boss.ok("DELETE", REMOVE, key="once")
    assert first["requeued"] == boss.ids(status="queued") == ids

    agents.claim("ada", ids[0])
    assert boss.ok("DELETE", REMOVE, key="once") == first
    assert boss.ids(assignee="ada") == ids[:1]
    assert boss.ok("DELETE", "/api/agents/ada?requeue=1")["requeued"] == ids[:1]


def test_an_agent_that_holds_nothing_is_simply_removed(agents, boss):
    agents.register("équipe/ada")
    assert boss.ok("DELETE", f"/api/agents/{quote('équipe/ada', safe='')}?requeue=1")["requeued"] == []


def test_one_agent_is_read_by_name_within_the_wall(agents, minted):
    _, ada, _ = (agents.register(name) for name in ("ada-1", "ada", "bob"))
    assert agents.get("/api/agents", name="ada")["agents"] == [ada]
    assert agents.get("/api/agents", name="nobody")["agents"] == []
    walled = minted("ada", "general")
    assert [walled.get("/api/agents", name=name)["agents"] for name in ("ada", "bob")] == [[ada], []]


def test_only_work_that_he_was_told_of_is_put_back(agents, boss):
    told = agents.patch(agents.working(), "ada", status="done")["id"]
    since = agents.working()
    refusal = boss.call("DELETE", f"{REMOVE}&if_holds={told}").json()
    assert (refusal["code"], refusal["missions"], boss.task(since)["assignee"]) == ("holds_missions", [since], "ada")
    assert boss.ok("DELETE", f"{REMOVE}&if_holds={told},{since}")["requeued"] == [since]
