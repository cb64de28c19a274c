"""Retries, time limits and stalled work."""

import pytest

from hub.base.times import from_iso
from tests.harness.client import MOMENT
from tests.harness.waiting import until
from tests.test_skills import settle


def delay_s(task):
    return (from_iso(task["not_before"]) - from_iso(task["status_since"])) / 1000


def run_out(boss, task):
    until(lambda: boss.get("/api/state", limit=1)["now"] >= task["must_end_at"])


def test_only_the_last_failure_closes_a_mission_and_parks_its_dependants(boss, hub):
    boss.ok("PATCH", "/api/projects/general", {"max_attempts": 3})
    id = boss.create()["id"]
    dependant = boss.create(depends_on=[id])["id"]
    for attempt, usual in ((1, 30), (2, 60)):
        hub.claim("ada", id)
        task = hub.patch(id, "ada", status="failed", note="boom", result="half")
        assert (task["status"], task["attempts"], task["result_outdated"], "rounds" in task) == (
            "queued",
            attempt,
            True,
            False,
        )
        assert usual * 0.75 <= delay_s(task) <= usual * 1.25
        assert (task["log"][-2]["attempt"], hub.try_claim("bob"), boss.task(dependant)["status"]) == (
            attempt,
            "queue_empty",
            "queued",
        )
        # The same report again must not count as another attempt, nor close it.
        assert hub.refused_patch(id, "ada", status="failed")[1] == "lease_lost"
    hub.claim("ada", id)
    assert (hub.patch(id, "ada", status="failed")["status"], boss.task(dependant)["status"]) == ("failed", "blocked")
    assert "attempts" not in boss.patch(id, status="queued")


def test_a_mission_comes_back_after_its_delay_even_from_a_late_failure(own_site):
    own_site.sweeper()
    boss = own_site.boss(own_site.replica(BUREAU_RETRY_DELAY_S=0.05))
    id = boss.working(max_attempts=2)
    boss.abandon(id, "ada")
    assert boss.patch(id, "ada", status="failed")["attempts"] == 1
    assert boss.try_claim("bob", wait=20) == id


@pytest.mark.parametrize("by", ["human", "lead"])
def test_a_failure_that_someone_else_decides_is_final(boss, team, by):
    assert boss.patch(boss.working(max_attempts=5), by, status="failed")["status"] == "failed"


def test_a_rate_limit_is_neither_an_attempt_nor_a_round(boss, agents):
    id = boss.working(max_attempts=2)
    assert agents.refused_patch(id, "ada", retry_after=600)[0] == 400
    for _ in range(2):
        task = agents.patch(id, "ada", status="queued", retry_after=600)
    assert (round(delay_s(task)), task.keys() & {"attempts", "rounds"}, agents.try_claim("bob")) == (
        600,
        set(),
        "queue_empty",
    )
    assert agents.refused_patch(id, "bob", status="queued", retry_after=9999)[0] == 403


@pytest.mark.parametrize(("field", "bad"), [("max_attempts", 0), ("max_attempts", True), ("max_minutes", "x")])
def test_a_bad_limit_is_named_and_a_blank_one_clears(boss, field, bad):
    assert boss.refused("POST", "/api/tasks", {"title": "x", field: bad})[2].startswith(f"{field}: ")
    assert field not in boss.patch(boss.create(**{field: "2"})["id"], **{field: ""})
    boss.ok("PATCH", "/api/projects/general", {field: 2})
    assert field not in boss.ok("PATCH", "/api/projects/general", {field: ""})["project"]


def test_no_renewal_goes_past_the_time_limit(boss, agents):
    boss.ok("PATCH", "/api/projects/general", {"max_minutes": 10})
    task = agents.claim("ada", agents.create(created_by="ada")["id"])
    id, limit = task["id"], task["must_end_at"]
    assert (task["lease_until"], task["log"][0]["note"]) == (limit, "claimed (lease 10m)")
    assert agents.patch(id, "ada", lease_minutes=60, max_minutes=99)["lease_until"] == limit
    agents.abandon(id, "ada")
    assert agents.patch(id, "ada", lease_minutes=60)["lease_until"] == limit
    raised = boss.patch(id, max_minutes=20)
    assert raised["lease_until"] == raised["must_end_at"] > limit


def test_reaching_the_limit_is_a_failed_attempt(site, boss, agents):
    id = boss.create(max_minutes=MOMENT, max_attempts=2)["id"]
    dependant = boss.create(depends_on=[id])["id"]
    for status in ("queued", "failed"):
        run_out(boss, agents.claim("ada", id))
        settle(site)
        assert (boss.task(id)["status"], "time limit" in agents.refused_patch(id, "ada", status="done")[2]) == (
            status,
            True,
        )
    assert (boss.events(id)[-1], boss.task(dependant)["status"]) == ("task.failed", "blocked")


def test_work_that_is_renewed_without_a_note_is_shown_as_stalled(own_site):
    settings = {"BUREAU_STALL_HOURS": 0.3 / 3600}
    own_site.sweeper(**settings)
    boss = own_site.boss(own_site.replica(**settings))
    _, id = boss.working(title="goal: exempt"), boss.working()
    until(lambda: boss.patch(id, "ada", lease_minutes=5) and boss.ids(needs_boss=1) == [id])
    assert (boss.task(id)["needs_boss"]["reason"], boss.get("/api/tasks/counts")["needs_boss"]) == ("stalled", 1)
    assert "needs_boss" in boss.patch(id, "bob", note="Are you there?")
    assert "needs_boss" not in boss.patch(id, "ada", note="Nearly done")
    until(lambda: boss.ids(needs_boss=1))
    assert ("needs_boss" in boss.patch(id, "ada", status="done"), own_site.problems()) == (False, [])
