"""Taking a mission from its holder, and keeping it in one run's hands."""

import pytest

from tests.test_mcp import Door

RENEWAL = {"status": "in_progress", "lease_minutes": 60}


@pytest.mark.parametrize("status", ["blocked", "queued", "discarded", "failed", "done"])
def test_the_bosss_move_ends_the_lease_and_says_why(hub, boss, status):
    claimed = hub.claim("ada", hub.create()["id"])
    boss.patch(claimed["id"], status=status, note="wrong client")
    for change in (
        RENEWAL,
        {"lease_minutes": 5},
        {"status": "done"},
        {"status": "blocked", "note": "waiting on: review"},
    ):
        for who in ({"agent": "ada"}, {"agent": "ada", "lease_id": claimed["lease_id"]}, {}):
            code, name, error = hub.refused_patch(claimed["id"], **change | who)
            assert (code, name, f'the boss set it to {status} ("wrong client")' in error) == (409, "lease_lost", True)
    assert hub.patch(claimed["id"], "ada", note="what I had found")["status"] == status


def test_a_stopped_holder_gets_it_back_only_by_a_new_claim(hub, boss):
    first = hub.claim("ada", hub.create()["id"])
    boss.patch(id := first["id"], status="blocked", note="stop")
    assert hub.try_claim("ada", id=id).startswith("t-1 is blocked")
    boss.patch(id, status="queued", note="carry on")
    assert hub.refused_patch(id, "ada", **RENEWAL)[:2] == (409, "lease_lost")

    second = hub.claim("ada")
    assert hub.refused_patch(id, "ada", lease_id=first["lease_id"], **RENEWAL)[:2] == (409, "lease_lost")
    assert hub.patch(id, "ada", lease_id=second["lease_id"], status="done")["status"] == "done"


def test_the_reason_outlasts_the_next_claim_and_is_cut_between_characters(agents, team):
    id = agents.working()
    agents.patch(id, "critic", status="queued", note="円" * 1000)
    agents.claim("bob", id)
    refusal = agents.call("PATCH", f"/api/tasks/{id}", {"agent": "ada", **RENEWAL}).json()
    assert (refusal["stopped_by"], refusal["reason"]) == ("critic", "円" * 166 + "…")


def test_only_the_boss_releases_what_he_blocked(agents, shared, boss, team):
    id = boss.patch(agents.working(), status="blocked", note="stop")["id"]
    for agent in ("lead", "critic"):
        for status in ("queued", "in_progress", "review", "done", "discarded"):
            assert agents.refused_patch(id, agent, status=status)[:2] == (403, "forbidden")
    repeated = agents.patch(id, "lead", status="blocked", note="waiting on: review")
    assert (repeated["ask"]["note"], repeated["needs_boss"]["reason"]) == ("stop", "stopped")
    assert shared.patch(id, "lead", status="queued")["status"] == "queued"


def test_the_bosss_stop_holds_whatever_its_note_says(agents, boss, team):
    id = boss.patch(agents.working(), status="blocked", note="Waiting on review by legal. Do not touch.")["id"]
    assert agents.refused_patch(id, "critic", status="done")[:2] == (403, "forbidden")


def test_work_that_was_sent_back_needs_a_claim_which_a_patch_makes_only_into_a_free_slot(hub, boss):
    id = hub.patch(hub.working(), "ada", status="blocked", note="waiting on: review")["id"]
    boss.patch(id, status="queued", note="Rejected, redo")
    assert "Rejected, redo" in hub.refused_patch(id, "ada", status="done")[2]
    other = hub.working("bob")
    assert hub.refused_patch(id, "ada", **RENEWAL)[:2] == (409, "lease_lost")
    hub.patch(other, "bob", status="done")
    assert hub.patch(id, "ada", **RENEWAL)["assignee"] == "ada"


def test_a_lead_that_once_held_a_mission_is_still_a_lead(agents, boss, team):
    goal, child = agents.working("lead", "goal: x"), agents.working("lead")
    agents.patch(goal, "lead", status="queued", depends_on=[child])
    agents.patch(child, "critic", status="failed")
    assert agents.patch(goal, "lead", retry_dependency=child)["status"] == "queued"
    boss.patch(agents.claim("lead", child)["id"], status="discarded", note="never")
    assert agents.refused_patch(child, "lead", status="queued")[:2] == (409, "lease_lost")
    assert agents.patch(goal, "lead", status="discarded")["status"] == "discarded"


def test_a_renewal_does_not_withdraw_work_from_review(hub, boss):
    id = hub.patch(boss.working(gate="critic"), "ada", status="review")["id"]
    assert hub.refused_patch(id, "ada", **RENEWAL)[:2] == (409, "lease_lost")


def test_a_holder_resumes_its_own_question_unless_the_boss_has_said_stop(hub, boss):
    id = hub.working()
    hub.patch(id, "ada", status="blocked", note="Which colour?")
    boss.patch(id, status="blocked")
    assert hub.patch(id, "ada", **RENEWAL)["status"] == "in_progress"
    hub.patch(id, "ada", status="blocked", note="Which size?")
    boss.patch(id, status="blocked", note="stop")
    assert hub.refused_patch(id, "ada", **RENEWAL)[:2] == (409, "lease_lost")


@pytest.mark.parametrize("status", ["queued", "blocked"])
def test_a_holder_whose_lease_expired_is_stopped_too(hub, boss, status):
    hub.abandon(id := hub.working(), "ada")
    boss.patch(id, status=status, note="stop")
    for change in (RENEWAL, {"lease_minutes": 5}, {"status": "done"}):
        assert hub.refused_patch(id, "ada", **change)[:2] == (409, "lease_lost")


@pytest.mark.parametrize("status", ["blocked", "queued", "failed"])
def test_a_renewal_with_nothing_to_renew_is_refused(hub, status):
    id = hub.patch(hub.working(), "ada", status=status)["id"]
    assert hub.refused_patch(id, "ada", lease_minutes=5, note="still here")[:2] == (409, "lease_lost")


def test_a_leads_renewal_reopens_nothing(hub, boss, team):
    id = hub.patch(hub.working("lead"), "lead", status="review")["id"]
    boss.patch(id, status="discarded")
    assert hub.refused_patch(id, "lead", **RENEWAL)[:2] == (409, "lease_lost")


def test_a_late_renewal_never_takes_a_slot_that_is_gone_but_a_late_result_is_taken(hub):
    late, other = hub.working(), hub.create()["id"]
    hub.abandon(late, "ada")
    assert hub.try_claim("bob") == other
    for change in (RENEWAL, {"lease_minutes": 5}, {"status": "in_progress"}):
        assert hub.refused_patch(late, "ada", **change)[:2] == (409, "lease_lost")
    assert hub.get("/api/projects")["projects"][0]["slots_used"] == 1
    assert hub.patch(late, "ada", status="done")["assignee"] == "ada"


def test_a_second_lead_that_takes_a_goal_by_patch_is_told_that_it_is_held(hub, team):
    hub.register("other", "lead")
    id = hub.patch(hub.create("goal: x")["id"], "lead", **RENEWAL)["id"]
    status, code, error = hub.refused_patch(id, "other", **RENEWAL)
    assert (status, code, "held by lead" in error) == (409, "not_queued", True)


def test_two_chats_under_one_name_do_not_both_start_a_mission(hub, boss):
    door, id = Door(hub), hub.create()["id"]
    first = door.call("start_mission", id=id)
    second = door.call("start_mission", id=id)
    assert (second["code"], "held by consul" in second["error"]) == ("not_queued", True)
    assert door.call("start_mission", id=id, lease_id=first["lease_id"])["lease_id"] == first["lease_id"]

    door.call("update_mission", id=id, status="blocked", note="May I?")
    assert door.call("start_mission", id=id)["code"] == "not_queued"
    assert door.call("start_mission", id=id, lease_id=first["lease_id"])["status"] == "in_progress"

    boss.patch(id, status="queued", note="start over")
    assert "start over" in door.call("start_mission", id=id, lease_id=first["lease_id"])["error"]
    assert door.call("start_mission", id=id)["lease_id"] != first["lease_id"]
    assert door.call("update_mission", id=id, status="done", lease_id=first["lease_id"])["code"] == "lease_lost"


def test_every_tool_that_claims_gives_the_lease_id(hub):
    door = Door(hub)
    claimed = door.call("claim_mission", id=hub.create()["id"])
    assert door.call("start_mission", id=claimed["id"])["code"] == "not_queued"
    assert door.call("start_mission", id=claimed["id"], lease_id=claimed["lease_id"])["status"] == "in_progress"
    assert door.call("update_mission", id=hub.create()["id"], status="in_progress")["lease_id"] == "l-2-1"


def released(agents, id):
    return agents.patch(agents.claim("ada", id)["id"], "ada", status="queued")


def sent_back(agents, id):
    agents.patch(agents.claim("ada", id)["id"], "ada", status="review")
    return agents.patch(id, "critic", status="queued", note="not yet")


def reopened(agents, id):
    agents.patch(agents.claim("ada", id)["id"], "ada", status="failed")
    return agents.patch(id, "lead", status="queued")


@pytest.mark.parametrize("go_round", [released, sent_back, reopened])
def test_the_tenth_round_without_the_boss_parks_it_for_him(agents, boss, team, go_round):
    id = boss.create(gate="critic")["id"]
    assert [go_round(agents, id)["status"] for _ in range(10)] == ["queued"] * 9 + ["blocked"]
    assert (agents.task(id)["needs_boss"]["reason"], agents.events(id)[-1]) == ("rounds", "task.blocked")
    assert agents.refused_patch(id, "ada", status="in_progress")[:2] == (409, "lease_lost")
    assert agents.refused_patch(id, "lead", status="queued")[:2] == (403, "forbidden")
    boss.patch(id, status="queued", note="try the other library")
    assert go_round(agents, id)["rounds"] == 1
