import pytest

from hub.base.times import from_iso, iso
from tests.harness.waiting import until


def finish(client, id, status="done"):
    client.claim("ada", id)
    return client.patch(id, "ada", status=status)


def test_a_mission_is_passed_over_until_all_that_it_waits_on_is_done(agents):
    first, second = agents.create()["id"], agents.create()["id"]
    last = agents.create(priority=1, depends_on=f"{first}, {second.upper()}, {first}")
    assert (last["status"], last["depends_on"], last["waiting_on"]) == ("queued", [first, second], [first, second])
    assert (agents.ids(status="queued", ready=0), agents.ids(ready=1)) == ([last["id"]], [first, second])

    finish(agents, first)
    assert (agents.task(last["id"])["waiting_on"], agents.try_claim("bob")) == ([second], second)
    assert (agents.try_claim("cy"), agents.get("/api/projects")["projects"][0]["open"]) == ("queue_empty", 2)
    agents.patch(second, "bob", status="done")
    assert (agents.events(last["id"])[-1], agents.try_claim("cy")) == ("task.ready", last["id"])


def test_a_claim_by_id_takes_it_anyway_and_a_patch_rewires_it(agents, boss):
    first, second = agents.create()["id"], agents.create()["id"]
    assert boss.patch(second, depends_on=[first])["waiting_on"] == [first]
    assert "waiting_on" not in boss.patch(second, depends_on=[])
    assert agents.events(second)[-1] == "task.ready"
    boss.patch(second, depends_on=first)
    assert agents.claim("ada", second)["waiting_on"] == [first]


def test_a_dependency_that_is_reopened_is_waited_on_again(agents, boss):
    first = finish(agents, agents.create()["id"])["id"]
    second = agents.create(depends_on=[first])
    assert second["waiting_on"] == []
    boss.patch(first, status="queued", priority=9)
    assert (agents.task(second["id"])["waiting_on"], agents.try_claim("bob")) == ([first], first)


@pytest.mark.parametrize("ending", ["failed", "discarded"])
def test_a_dependency_that_does_not_end_done_becomes_a_question(agents, boss, visitor, ending):
    doomed, other = agents.create()["id"], agents.create()["id"]
    early = agents.create(depends_on=[doomed, other])["id"]
    finish(agents, doomed, ending)
    for id in (early, agents.create(depends_on=[doomed, other])["id"]):
        task = boss.task(id)
        assert (task["status"], task["assignee"], agents.events(id)[-1]) == ("blocked", None, "task.blocked")
        link = f"/r/{task['answer_link']['token']}"
        assert f"depends on {doomed}, which ended {ending}" in visitor.call("GET", link).text
        visitor.call("POST", link, data={"note": "go on without it"})
        task = agents.task(id)
        assert (task["status"], task["depends_on"], task["waiting_on"]) == ("queued", [other], [other])


def stuck(agents, failures=1):
    """Missions that have failed, and one that is parked since it depends on them."""
    doomed = [agents.create()["id"] for _ in range(failures)]
    dependant = agents.create(depends_on=doomed, created_by="filer")["id"]
    for id in doomed:
        finish(agents, id, "failed")
    return *doomed, dependant


def test_reopening_every_failed_dependency_puts_the_dependant_back_to_waiting(agents, team):
    first, second, id = stuck(agents, 2)
    agents.patch(first, "lead", status="queued")
    assert (agents.task(id)["status"], agents.task(id)["failed_dependencies"]) == ("blocked", [second])
    agents.patch(second, "lead", status="queued")
    task = agents.task(id)
    assert (task["status"], task["waiting_on"], "needs_boss" in task) == ("queued", [first, second], False)

    finish(agents, first)
    finish(agents, second)
    assert agents.try_claim("bob") == id


def test_a_dependant_that_is_blocked_for_more_than_that_stays_blocked(agents, boss):
    failed, stopped = stuck(agents)
    boss.patch(stopped, status="blocked", note="not this week")
    asking = agents.create()["id"]
    agents.patch(agents.claim("bob", asking)["id"], "bob", status="blocked", note="Why?", depends_on=[failed])
    boss.patch(failed, status="done")
    assert [agents.task(id)["needs_boss"]["reason"] for id in (stopped, asking)] == ["stopped", "question"]


def test_only_someone_who_may_edit_the_dependencies_gets_past_a_failed_one(site, agents, boss, team):
    failed, id = stuck(agents)
    assert agents.refused_patch(id, "critic", status="queued")[:2] == (403, "forbidden")
    assert agents.patch(id, "filer", depends_on=[])["status"] == "queued"

    for comes_back in (
        lambda id: agents.patch(id, "ada", status="queued"),
        lambda id: (agents.abandon(id, "ada"), site.expire_overdue()),
        lambda id: boss.patch(agents.patch(id, "ada", status="blocked", note="Why?")["id"], status="queued"),
    ):
        comes_back(id := agents.patch(agents.working(), "ada", depends_on=[failed])["id"])
        task = agents.task(id)
        assert (task["needs_boss"]["reason"], task["depends_on"]) == ("dependency", [failed])

    line = boss.patch(id, status="queued")["log"][-1]
    assert line["changes"] == [{"field": "depends_on", "old": [failed], "new": []}]


def test_the_boss_retries_a_dependency_from_its_dependant_and_only_once(agents, boss):
    failed, id = stuck(agents)
    assert agents.refused_patch(id, "bob", retry_dependency=failed)[:2] == (403, "closed")
    assert boss.refused_patch(id, retry_dependency=failed, status="done")[0] == 400
    task = boss.patch(id, retry_dependency=failed, if_revision=boss.task(id)["revision"])
    assert (task["status"], task["waiting_on"], boss.task(failed)["status"]) == ("queued", [failed], "queued")
    finish(agents, failed)
    assert boss.refused_patch(id, retry_dependency=failed)[:2] == (409, "nothing_to_retry")


def test_a_cascade_discards_what_is_open_under_a_goal_however_deep(agents, boss):
    goal = agents.create("goal: x")["id"]
    done = finish(agents, agents.create(parent=goal)["id"])["id"]
    held = agents.working(parent=done)
    first = agents.create(parent=goal)["id"]
    many = [agents.create(parent=goal, depends_on=[first])["id"] for _ in range(60)]
    outside = agents.create(depends_on=[held])["id"]
    assert boss.refused_patch(goal, status="failed", cascade=True)[2].startswith("cascade")

    reply = boss.ok("PATCH", f"/api/tasks/{goal}", {"status": "discarded", "cascade": True}, key="k")
    assert reply["cascade"] == {"discarded": 62, "kept_total": 0, "kept": []}
    assert (boss.ids(status="discarded"), boss.ids(status="blocked")) == ([goal, held, first, *many], [outside])
    assert "task.blocked" not in agents.events(many[-1])
    assert f"discarded with {goal}" in agents.refused_patch(held, "ada", status="done")[2]

    boss.patch(first, status="queued")
    again = boss.ok("PATCH", f"/api/tasks/{goal}", {"status": "discarded", "cascade": True}, key="k")
    assert (again["cascade"], boss.task(first)["status"]) == (reply["cascade"], "queued")


def test_a_cascade_gives_no_right_that_its_sender_lacks(agents, boss, minted):
    boss.project("secret")
    goal = boss.create("goal: x")["id"]
    plain, hidden = boss.create(parent=goal)["id"], boss.create(parent=goal, project="secret")["id"]
    his = [boss.patch(boss.create(parent=goal)["id"], status=status)["id"] for status in ("review", "blocked")]
    lead = minted("lee", "general", roles=["lead"])
    cascade = lead.ok("PATCH", f"/api/tasks/{goal}", {"status": "discarded", "cascade": True})["cascade"]
    assert sorted(kept["id"] for kept in cascade["kept"]) == his
    assert (boss.ids(status="discarded"), boss.task(hidden)["status"]) == ([goal, plain], "queued")


def test_unknown_ids_and_cycles_are_refused(agents, boss):
    a = agents.create()["id"]
    b = agents.create(depends_on=[a])["id"]
    c = agents.create(depends_on=[b])["id"]
    for depends_on, says in [
        ([a], "cycle"),
        ([c], "cycle"),
        (["t-99"], "no mission t-99"),
        (["x"], "t-7"),
        ([b] * 51, "50"),
    ]:
        status, _, error = boss.refused_patch(a, depends_on=depends_on)
        assert (status, error.startswith("depends_on"), says in error) == (400, True, True), error

    boss.patch(b, status="done")
    boss.patch(a, depends_on=[c])
    assert "cycle" in boss.refused_patch(b, status="queued")[2]


def test_fan_out_and_the_search_for_a_cycle_have_limits(agents, boss):
    def refusal(method, path, **fields):
        return boss.call(method, path, {"title": "x", **fields}).json()["error"]

    root = agents.create()["id"]
    layer = [agents.create(depends_on=[root])["id"] for _ in range(500)]
    assert "500 open missions" in refusal("POST", "/api/tasks", depends_on=[root])
    layer += [agents.create()["id"] for _ in range(500)]
    wide = [agents.create(depends_on=layer[start : start + 50])["id"] for start in range(0, 1000, 50)]
    late = agents.create()["id"]
    agents.create(depends_on=[late])
    assert "more than 1000" in refusal("PATCH", f"/api/tasks/{late}", depends_on=wide)

    finish(agents, root)
    assert len(agents.ids(ready=0)) == 21


def test_a_goal_counts_and_lists_its_children(agents, boss):
    goal = agents.create("goal: x")["id"]
    children = [agents.create(parent=goal)["id"], boss.patch(agents.create()["id"], parent=goal)["id"]]
    finish(agents, children[0])
    assert {status: count for status, count in agents.task(goal)["children"].items() if count} == {
        "queued": 1,
        "done": 1,
    }
    assert (agents.ids(parent=goal), agents.ids(parent=goal, status="done")) == (children, children[:1])
    for parent in (goal, children[1], "t-99"):
        assert boss.refused_patch(goal, parent=parent)[2].startswith("parent")
    assert "parent" not in boss.patch(children[1], parent="")


def test_not_before_delays_a_mission(agents, boss):
    distant = agents.create(not_before="2999-01-01T01:00+01:00")
    assert (distant["not_before"], agents.try_claim("ada")) == ("2999-01-01T00:00:00.000Z", "queue_empty")
    assert agents.refused_patch(distant["id"], not_before="tomorrow")[2].startswith("not_before")

    soon = iso(from_iso(agents.get("/api/state")["now"]) + 300)
    boss.patch(distant["id"], not_before=soon)
    until(lambda: agents.try_claim("ada") == distant["id"])
    assert agents.task(distant["id"])["log"][-1]["ts"] >= soon
    assert "task.ready" in agents.events(distant["id"])


def test_the_fifth_expiry_in_a_row_parks_it_until_a_lead_releases_it(site, agents, boss, team):
    def expire(times):
        for _ in range(times):
            agents.abandon(agents.claim("ada", id)["id"], "ada")
            site.expire_overdue()
        return boss.task(id)

    id = agents.create()["id"]
    assert expire(4)["expiries"] == 4
    agents.patch(agents.claim("ada", id)["id"], "ada", status="queued")
    assert expire(4)["status"] == "queued"
    task = expire(1)
    assert (task["status"], task["assignee"], task["poisoned"], "answer_link" in task) == ("blocked", None, True, True)
    assert agents.events(id)[-1] == "task.blocked"
    for agent, status in [("ada", "queued"), ("ada", "in_progress"), ("critic", "queued"), ("critic", "review")]:
        assert agents.refused_patch(id, agent, status=status)[:2] == (403, "poisoned")

    released = agents.patch(id, "lead", status="queued")
    assert released.keys() & {"expiries", "poisoned", "reserved_for"} == set()
    assert expire(1)["status"] == "queued"


def test_a_lead_moves_a_mission_which_keeps_its_need_for_review(agents, boss, team):
    boss.project("strict")
    id = agents.working(project="strict")
    boss.ok("PATCH", "/api/projects/strict", {"require_review": True})
    agents.patch(id, "ada", project="strict")
    assert agents.refused_patch(id, "ada", project="general")[0] == 403
    assert agents.refused_patch(id, "lead", project="typo")[1] == "unknown_project"
    moved = agents.patch(id, "lead", project="general")
    assert (moved["project"], moved["require_review"], moved["log"][-1]["note"]) == (
        "general",
        True,
        "moved to general",
    )
    assert [project["slots_used"] for project in agents.get("/api/projects")["projects"]] == [1, 0]


def test_a_lead_releases_a_reservation(agents, boss, team):
    id = agents.working()
    boss.patch(agents.patch(id, "ada", status="blocked")["id"], status="queued")
    assert (agents.try_claim("bob"), agents.refused_patch(id, "bob", release=True)[0]) == ("queue_empty", 403)
    assert "reserved_for" not in agents.patch(id, "lead", release=True)
    assert agents.try_claim("bob") == id


def test_a_claim_can_be_narrowed_to_projects(agents, boss):
    ids = {id: agents.create(project=boss.project(id)["id"], priority=n)["id"] for n, id in enumerate("abc")}
    agents.create(project="c")
    assert [agents.try_claim("ada", project=project) for project in ("c", ["c", "b"], "c", "general")] == [
        *(ids["c"], ids["b"], "all_busy", "queue_empty")
    ]
    assert "unknown project" in agents.try_claim("ada", project="typo")
