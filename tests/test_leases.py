import pytest

from tests.harness.waiting import until


def taken_over(hub):
    """A mission that ada let expire and bob now holds."""
    id = hub.working("ada")
    hub.abandon(id, "ada")
    hub.claim("bob", id)
    return id


def test_moving_between_claimed_and_in_progress_keeps_the_lease(hub):
    claimed = hub.task(hub.working())
    reply = hub.ok("PATCH", "/api/tasks/t-1", {"agent": "ada", "status": "in_progress"})
    assert (reply["prev_status"], reply["task"]["lease_until"]) == ("claimed", claimed["lease_until"])
    assert hub.patch("t-1", "ada", status="in_progress", lease_minutes=600)["lease_until"] > claimed["lease_until"]
    assert hub.events("t-1") == ["task.created", "task.claimed", "task.updated", "task.updated"]


def test_a_patch_into_work_is_a_claim(hub):
    id = hub.create()["id"]
    assert hub.refused_patch(id, status="in_progress")[:2] == (400, "agent_required")
    started = hub.patch(id, "ada", status="in_progress")
    assert (started["assignee"], bool(started["lease_until"]), len(started["log"])) == ("ada", True, 1)

    hub.patch(id, "ada", status="blocked")
    resumed = hub.patch(id, "ada", status="in_progress")
    assert resumed["lease_until"]
    assert resumed["lease_id"] != started["lease_id"]
    assert hub.events(id) == ["task.created", "task.claimed", "task.blocked", "task.claimed"]


def test_an_expiry_requeues_for_the_holder_and_emits_once(site, hub):
    id = hub.working()
    hub.abandon(id, "ada")
    with hub.watch("types=task.*") as watch:
        assert hub.try_claim("bob") == "queue_empty"
        site.expire_overdue()
        hub.create()
        (type, event), (following, _) = watch.take(2)

    assert (type, event["by"], event["prev_status"], following) == (
        "task.requeued",
        "system",
        "claimed",
        "task.created",
    )
    task = hub.task(id)
    assert (task["status"], task["assignee"], task["lease_until"], task["reserved_for"]) == (
        "queued",
        None,
        None,
        "ada",
    )
    assert task["log"][-1]["note"] == "lease expired (was ada); back to queue, reserved for ada"
    assert "reserved_for" not in hub.claim("ada", id)


def test_a_claim_settles_as_many_overdue_leases_as_it_must(hub):
    ids = [hub.working(f"agent-{n}") for n in range(30)]
    waiting = hub.create()["id"]
    for n, id in enumerate(ids):
        hub.abandon(id, f"agent-{n}")
    assert hub.try_claim("bob") == waiting


@pytest.mark.parametrize("change", [{"status": "done"}, {"status": "claimed"}, {"lease_minutes": 5}])
def test_an_agent_that_lost_a_mission_may_only_leave_a_note(hub, change):
    id = taken_over(hub)
    assert hub.refused_patch(id, "ada", note="mine", **change)[:2] == (409, "lease_lost")
    assert hub.patch(id, "ada", note="what I found")["assignee"] == "bob"


def test_a_lost_mission_stays_lost_in_the_queue_until_it_is_claimed_anew(hub):
    id = taken_over(hub)
    hub.patch(id, "bob", status="queued")
    assert hub.refused_patch(id, "ada", status="in_progress")[:2] == (409, "lease_lost")
    hub.claim("ada", id)
    assert hub.refused_patch(id, "bob", status="done")[:2] == (409, "lease_lost")
    assert hub.patch(id, "ada", status="done")["status"] == "done"


def test_a_critic_that_lost_a_mission_still_judges_it_in_review(hub, boss, team):
    id = boss.working("critic", gate="critic")
    hub.abandon(id, "critic")
    hub.claim("bob", id)
    assert hub.refused_patch(id, "critic", status="done")[:2] == (409, "lease_lost")
    hub.patch(id, "bob", status="review")
    assert hub.patch(id, "critic", status="done")["assignee"] == "bob"


def test_a_late_result_is_accepted_if_nobody_claimed_since(hub):
    id = hub.working()
    hub.abandon(id, "ada")
    done = hub.patch(id, "ada", status="done")
    assert (done["assignee"], "reserved_for" in done) == ("ada", False)
    assert hub.events(id)[-2:] == ["task.requeued", "task.done"]


def test_a_late_renewal_takes_the_mission_back_under_the_same_lease_id(hub):
    lease_id = hub.claim("ada", hub.create()["id"])["lease_id"]
    hub.patch("t-1", "ada", status="in_progress")
    hub.abandon("t-1", "ada")
    renewed = hub.patch("t-1", "ada", lease_minutes=5, lease_id=lease_id)
    assert (renewed["status"], renewed["assignee"], renewed["lease_id"]) == ("in_progress", "ada", lease_id)


def test_a_lease_that_comes_with_a_result_is_ignored(hub):
    reply = hub.ok("PATCH", f"/api/tasks/{hub.working()}", {"agent": "ada", "status": "done", "lease_minutes": 5})
    assert (reply["task"]["lease_until"], reply["ignored"]) == (None, ["lease_minutes"])


def test_lease_id_separates_two_runs_under_one_name(hub):
    id = hub.create()["id"]
    first = hub.ok("POST", "/api/tasks/claim", {"agent": "ada"})["lease_id"]
    hub.abandon(id, "ada")
    second = hub.claim("ada")["lease_id"]
    assert hub.refused_patch(id, "ada", status="done", lease_id=first)[:2] == (409, "lease_lost")
    assert hub.patch(id, "ada", status="done", lease_id=second)["status"] == "done"


def test_a_call_that_names_nobody_is_the_only_holders_without_its_role(hub, team):
    id = hub.working("critic")
    assert hub.patch(id, note="reading")["log"][-1]["by"] == "critic"
    assert hub.refused_patch(id, status="review")[:2] == (400, "gate")
    hub.abandon(id, "critic")
    done = hub.patch(id, status="done")
    assert (done["log"][-1]["by"], done["assignee"]) == ("unknown", "critic")


def test_after_a_second_holder_the_caller_must_be_named(hub):
    id = taken_over(hub)
    for change in ({"status": "done"}, {"lease_minutes": 5}):
        status, _, error = hub.refused_patch(id, **change)
        assert (status, error.split(":")[0]) == (400, "agent")
    assert hub.patch(id, note="hello")["log"][-1]["by"] == "unknown"


def test_an_unnamed_call_never_borrows_the_boss(boss, agents):
    id = boss.working("human")
    assert agents.refused_patch(id, status="done")[0] == 403
    assert agents.patch(id, note="hello")["log"][-1]["by"] == "unknown"


def test_strict_mode_keeps_bystanders_from_a_status_or_a_lease(agents, shared, team):
    id = agents.working()
    assert agents.refused_patch(id, "bob", status="failed")[:2] == (403, "forbidden")
    assert agents.refused_patch(id, "bob", lease_minutes=1)[:2] == (403, "forbidden")
    assert agents.patch(id, "critic", lease_minutes=5)["assignee"] == "ada"
    assert shared.patch(id, "bob", status="failed")["status"] == "failed"

    filed = agents.create(created_by="bob")["id"]
    assert agents.refused_patch(filed, "cy", status="discarded")[0] == 403
    assert agents.refused_patch(filed, "bob", status="done")[0] == 403
    assert agents.patch(filed, "bob", status="discarded")["status"] == "discarded"


def test_only_a_lead_or_the_boss_reopens(hub, team):
    id = hub.working()
    hub.patch(id, "ada", status="failed")
    for agent, status in [("ada", "queued"), ("ada", "done"), ("critic", "in_progress")]:
        assert hub.refused_patch(id, agent, status=status)[:2] == (403, "closed")
    reopened = hub.patch(id, "lead", status="queued")
    assert (reopened["assignee"], "reserved_for" in reopened) == (None, False)


def test_a_closed_mission_takes_only_notes_in_strict_mode(agents, shared):
    id = agents.working()
    agents.patch(id, "ada", status="done")
    assert agents.refused_patch(id, "ada", title="Something else")[:2] == (403, "closed")
    assert agents.patch(id, "ada", status="done", note="a last word")["log"][-1]["note"] == "a last word"
    assert shared.patch(id, "ada", title="Something else")["title"] == "Something else"


@pytest.mark.parametrize("parked", ["blocked", "review"])
def test_work_that_is_sent_back_is_reserved(boss, parked):
    id = boss.working()
    boss.patch(id, status=parked)
    assert boss.patch(id, status="queued")["reserved_for"] == "ada"
    assert (boss.try_claim("bob"), boss.ids(reserved_for="ada")) == ("queue_empty", [id])
    assert boss.try_claim("ada") == id


def test_work_that_is_released_is_not_reserved(hub):
    id = hub.working()
    hub.patch(id, "ada", status="queued")
    assert hub.try_claim("bob") == id


def test_reserved_work_waits_for_capacity_and_takes_its_turn_by_priority(boss):
    boss.project("other")
    reserved = boss.working()
    boss.patch(reserved, status="blocked")
    boss.patch(reserved, status="queued")
    in_the_way = boss.working("bob")
    assert (boss.try_claim("ada"), boss.try_claim("cy")) == ("all_busy", "queue_empty")

    boss.patch(in_the_way, status="done")
    urgent, routine = boss.create(project="other", priority=1)["id"], boss.create(priority=5)["id"]
    assert [boss.try_claim("ada") for _ in range(3)] == [urgent, reserved, "all_busy"]
    assert boss.task(routine)["status"] == "queued"


def test_only_a_pool_workers_reservation_lapses_and_that_is_fixed_when_it_is_made(site, hub):
    hub.register("pool", kind="cowork")
    hub.register("local", kind="sdk")
    ids = {name: hub.working(name) for name in ("local", "pool")}
    for name, id in ids.items():
        hub.abandon(id, name)
    site.expire_overdue(reservation_ttl_min=0.002)
    hub.ok("DELETE", "/api/agents/pool")
    hub.register("local", kind="cowork")

    until(lambda: site.expire_overdue() or site.redis.client.zcard("{bureau}:lapses") == 0)
    assert hub.task(ids["pool"])["reserved_for"] == "pool"
    assert hub.try_claim("bob") == ids["pool"]
    assert hub.try_claim("cy") == "queue_empty"
    assert hub.claim("cy", ids["local"])["assignee"] == "cy"


def test_a_pool_worker_that_left_while_its_work_was_parked_strands_nothing(own_site):
    boss = own_site.boss(own_site.replica(BUREAU_RESERVATION_TTL_MIN=0))
    boss.register("pool", kind="cowork")
    id = boss.working("pool")
    boss.patch(id, "pool", status="blocked")
    boss.ok("DELETE", "/api/agents/pool")
    boss.patch(id, status="queued")
    assert boss.try_claim("bob") == id
