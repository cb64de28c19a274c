from datetime import datetime, timedelta

import pytest


def test_a_new_mission_and_its_claim(shared):
    created = shared.create("Write the importer", body="## Acceptance")
    assert list(created.items())[:14] == [
        ("id", "t-1"),
        ("title", "Write the importer"),
        ("body", "## Acceptance"),
        ("status", "queued"),
        ("priority", 3),
        ("project", "general"),
        ("gate", "boss"),
        ("created_by", "human"),
        ("created_at", created["created_at"]),
        ("assignee", None),
        ("lease_until", None),
        ("log", []),
        ("artifacts", []),
        ("view_token", created["view_token"]),
    ]
    claimed = shared.claim("ada")
    (line,) = claimed["log"]
    assert (claimed["status"], claimed["assignee"]) == ("claimed", "ada")
    assert (line["by"], line["note"]) == ("ada", "claimed (lease 120m)")
    assert datetime.fromisoformat(claimed["lease_until"]) - datetime.fromisoformat(line["ts"]) == timedelta(hours=2)


def test_order_is_priority_then_age_across_projects(boss):
    boss.project("a", capacity=99)
    boss.project("b", capacity=99)
    priorities = [3, 1000, 1, 3, -1000, 1, 3, 3, 3, 3, 3, 0]
    ids = [boss.create(priority=priority, project="ab"[n % 2])["id"] for n, priority in enumerate(priorities)]
    expected = [id for _, id in sorted(zip(priorities, ids, strict=True), key=lambda pair: pair[0])]
    assert [boss.try_claim("ada") for _ in ids] == expected
    assert boss.try_claim("ada") == "queue_empty"


def test_a_change_of_priority_moves_a_queued_mission(hub):
    hub.create()
    second = hub.create(created_by="ada")["id"]
    hub.patch(second, "ada", priority=1)
    assert hub.try_claim("ada") == second


def test_a_full_project_is_passed_over_until_a_slot_frees(boss):
    boss.project("other")
    first, second = boss.create(priority=1)["id"], boss.create(priority=1)["id"]
    elsewhere = boss.create(project="other")["id"]
    assert [boss.try_claim(name) for name in ("ada", "bob", "cy")] == [first, elsewhere, "all_busy"]
    boss.ok("PATCH", "/api/projects/general", {"capacity": 2})
    assert boss.try_claim("cy") == second


@pytest.mark.parametrize("status", ["blocked", "review", "done", "failed", "discarded"])
def test_parked_and_closed_missions_use_no_slot_and_keep_their_assignee(boss, status):
    held, waiting = boss.working(), boss.create()["id"]
    moved = boss.patch(held, status=status)
    assert (moved["assignee"], moved["lease_until"]) == ("ada", None)
    assert boss.try_claim("bob") == waiting


def test_a_goal_uses_no_slot_while_it_is_titled_as_one(hub):
    goal = hub.working("lead", "Goal: ship it", created_by="lead")
    first, _ = hub.create()["id"], hub.create()["id"]
    hub.patch(goal, "lead", title="Ship it")
    assert hub.try_claim("ada") == "all_busy"
    hub.patch(goal, "lead", title="goal: ship it")
    assert hub.try_claim("ada") == first


def test_a_claim_by_id_ignores_capacity_but_not_status(hub):
    held, waiting = hub.working(), hub.create()["id"]
    assert hub.claim("bob", waiting.upper())["assignee"] == "bob"
    assert hub.refused("POST", "/api/tasks/claim", {"agent": "cy", "id": held})[:2] == (409, "not_queued")
    for id in ("t-99", "nonsense", "t-" + "9" * 50):
        assert hub.refused("POST", "/api/tasks/claim", {"agent": "cy", "id": id}) == (409, "not_found", "not_found")


def test_an_agent_that_finds_the_queue_empty_has_still_joined(hub):
    assert hub.try_claim("ada") == "queue_empty"
    assert hub.beat("ada")["kind"] == "other"
    assert hub.refused("POST", "/api/tasks/claim", {"agent": "ada"}) == (409, "queue_empty", "queue_empty")


def test_the_boss_may_claim_without_joining_the_roster(boss):
    boss.create()
    assert boss.claim(None)["assignee"] == "human"
    assert boss.get("/api/agents") == {"agents": []}
