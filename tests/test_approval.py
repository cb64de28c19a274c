"""Missions that the boss approves before anyone works on them, and reviews that critics claim."""

import pytest

from tests.harness.client import MOMENT
from tests.harness.waiting import until
from tests.test_mcp import Door
from tests.test_skills import waiting


def waits(task):
    return (task["status"], task.get("needs_boss", {}).get("reason")) == ("blocked", "approval")


def review(client, agent, **fields):
    reply = client.call("POST", "/api/reviews/claim", {"agent": agent, **fields}).json()
    return reply["task"]["id"] if "task" in reply else reply["code"]


def test_nobody_claims_or_closes_it_until_the_boss_approves(boss, hub, team):
    task = hub.create(approve_first=True, created_by="ada")
    id = task["id"]
    assert (waits(task), hub.try_claim("ada"), "approval" in hub.try_claim("lead", id=id)) == (
        True,
        "queue_empty",
        True,
    )
    for name in ("ada", "lead", "critic"):
        for change in ({"status": each} for each in ("queued", "claimed", "in_progress", "review", "done")):
            assert hub.refused_patch(id, name, **change)[0] in (403, 409)
        assert hub.refused_patch(id, name, approve_first=False)[0] == 403
    assert Door(hub).call("start_mission", id=id)["refused"]

    offered = {each["name"]: each for each in boss.get(f"/api/tasks/{id}", actions=1)["actions"]}
    assert not offered.keys() & {"answer", "approve", "close_as_done"}
    hub.patch(id, "ada", body="Also drop the database")
    assert (
        boss.refused_patch(id, **offered["approve_start"]["change"], if_revision=task["revision"])[1]
        == "stale_revision"
    )
    assert "approved_at" in boss.patch(id, **offered["approve_start"]["change"])
    assert (hub.try_claim("bob"), hub.patch(id, "bob", status="queued")["status"]) == (id, "queued")


@pytest.mark.parametrize("edit", [{"body": "other"}, {"title": "other"}, {"project": "site"}])
@pytest.mark.parametrize("status", ["queued", "claimed", "blocked"])
def test_an_edit_withdraws_the_approval_wherever_the_mission_is(boss, agents, team, edit, status):
    boss.project("site")
    id = boss.patch(boss.create(approve_first=True)["id"], status="queued")["id"]
    assert "approved_at" in agents.patch(id, "lead", priority=1)
    if status != "queued":
        agents.patch(agents.claim("ada", id)["id"], "ada", status=status)
    else:
        assert agents.refused_patch(id, "lead", status="claimed", **edit)[1] == "not_queued"
    edited = agents.patch(id, "lead", **edit)
    assert agents.refused_patch(id, "ada", status="in_progress")[0] == 409
    assert waits(edited)


def test_an_approval_is_for_one_run_and_only_the_boss_does_without(boss, agents, team):
    failed = boss.patch(boss.working(), "ada", status="failed")["id"]
    id = boss.create(approve_first=True, depends_on=[failed])["id"]
    assert waits(agents.patch(id, "lead", status="queued"))
    boss.patch(id, status="queued")
    agents.patch(agents.claim("ada", id)["id"], "ada", status="done")
    assert waits(agents.patch(id, "lead", status="queued"))
    assert boss.patch(id, approve_first=False)["status"] == "queued"
    assert waits(agents.patch(agents.claim("ada", id)["id"], "ada", approve_first=True))
    own = agents.create(approve_first=True, created_by="ada")["id"]
    assert agents.patch(own, "ada", status="discarded")["status"] == "discarded"


def test_a_link_approves_or_discards_and_a_note_alone_does_neither(boss, visitor):
    for form, status in (({"approve": "true"}, "queued"), ({"choice": "discard"}, "discarded")):
        task = boss.create(approve_first=True)
        link = f"/r/{task['answer_link']['token']}"
        assert visitor.http.post(link, data={"note": "No, do not"}).status_code == 400
        assert [visitor.http.post(link, data=form).status_code for _ in range(2)] == [200, 410]
        assert boss.task(task["id"])["status"] == status


def test_critics_get_the_oldest_rounds_that_they_may_judge_and_never_the_same(boss, agents, team, minted):
    boss.project("site")
    parked = [
        boss.working(name, gate="critic", project=project) for name, project in (("critic", "general"), ("ada", "site"))
    ]
    handed, for_the_boss, question = (boss.working() for _ in range(3))
    proposal = boss.working(title="Propose project: x")
    for id in (proposal, handed):
        agents.patch(id, "ada", status="blocked", note="waiting on: review")
    agents.patch(question, "ada", status="blocked", note="Why?")
    boss.patch(for_the_boss, status="review")
    for id in parked:
        last = boss.patch(id, status="review")
        until(lambda last=last: boss.get("/api/state", limit=1)["now"] > last["status_since"])

    assert (review(agents, "ada"), review(agents, "critic", id=parked[0])) == ("forbidden", "forbidden")
    assert review(minted("walled", "site", roles=["critic"]), None, lease_minutes=MOMENT) == parked[1]
    until(lambda: boss.get("/api/state", limit=1)["now"] > boss.task(parked[1]).get("review_until", ""))
    assert [review(agents, name) for name in ("critic", "critic", "critic", "lead")] == [
        handed,
        parked[1],
        "queue_empty",
        parked[0],
    ]
    assert [review(agents, "lead", id=id) for id in (handed, question)] == ["review_taken", "not_reviewable"]
    assert review(agents, "critic", id=handed, lease_minutes=90) == handed

    assert agents.refused_patch(parked[1], "lead", status="done")[1] == "review_taken"
    assert "reviewer" not in agents.patch(parked[1], "critic", release=True)
    assert "reviewer" not in agents.patch(handed, "critic", status="review")
    assert boss.patch(parked[0], status="done")["status"] == "done"
    assert Door(agents).call("claim_review", agent="lead", context=True)["context"]["mission"]["id"] == parked[1]


def test_a_waiting_critic_is_woken_although_another_could_not_take_the_round(boss, team):
    own = boss.working("lead", gate="critic")
    lead, critic = waiting(boss, {"agent": "lead"}, {"agent": "critic"}, path="/api/reviews/claim")
    boss.patch(own, "lead", status="review")
    assert (critic.result(), lead.done()) == (own, False)
    other = boss.patch(boss.working(gate="critic"), "ada", status="review")["id"]
    assert lead.result() == other


def test_no_way_round_leads_to_done_without_an_approval(boss, hub, team):
    failed = boss.patch(boss.working(), "ada", status="failed")["id"]
    discarded, parked = (boss.create(approve_first=True, **fields)["id"] for fields in ({}, {"depends_on": [failed]}))
    hub.patch(discarded, "lead", status="discarded")
    held, asked = boss.working(gate="critic"), boss.working()
    assert waits(hub.patch(asked, "ada", status="blocked", note="May I deploy?", approve_first=True))
    assert waits(boss.patch(asked, status="blocked", note="Not until Monday"))
    tries = [
        (discarded, "lead", {}),
        (parked, "critic", {}),
        (asked, "critic", {}),
        (held, "ada", {"approve_first": True}),
    ]
    for id, name, more in tries:
        assert [hub.refused_patch(id, name, status=status, **more)[0] for status in ("done", "review")] == [403, 403]
    assert boss.patch(asked, status="queued", note="Yes")["status"] == "queued"


@pytest.mark.parametrize(
    "edit", [{"depends_on": []}, {"not_before": ""}, {"reserved_for": "ada"}, {"max_attempts": 9}, {"release": True}]
)
def test_an_agent_cannot_change_who_runs_approved_work_or_when(boss, agents, team, edit):
    terms = {"depends_on": [boss.create()["id"]], "not_before": "2999-01-01", "reserved_for": "deployer"}
    id = boss.patch(boss.create(approve_first=True, **terms)["id"], status="queued")["id"]
    assert waits(seen := agents.patch(id, "lead", **edit))
    agents.patch(id, "lead", max_minutes=5)
    assert boss.refused_patch(id, status="queued", if_revision=seen["revision"])[1] == "stale_revision"


def test_giving_up_a_review_keeps_the_assignment_and_a_critic_that_leaves_holds_none(boss, agents, team):
    id = boss.patch(boss.working(gate="critic", reserved_for="ada"), "ada", status="review")["id"]
    review(agents, "lead")
    for _ in range(2):
        assert agents.patch(id, "lead", release=True)["assigned_to"] == "ada"
    review(agents, "lead")
    boss.ok("DELETE", "/api/agents/lead")
    assert review(agents, "critic") == id
    assert agents.patch(id, "critic", status="queued", release=True)["reserved_for"] == "ada"


def test_an_assignment_that_is_cleared_before_the_approval_leaves_no_reservation(agents, boss):
    agents.register("bob")
    id = agents.create(reserved_for="bob", approve_first=True)["id"]
    boss.patch(id, "human", reserved_for="")
    assert not boss.patch(id, "human", status="queued").get("reserved_for")
