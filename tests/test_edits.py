"""Who changes what a mission is, what the log keeps of it, and decisions that name what they saw."""

import pytest

from tests.test_capability_pages import link

EDITS = {
    "title": ("Pay A", "Pay B"),
    "body": ("Pay 100 EUR to A", "Pay 900 EUR to B"),
    "priority": (3, 0),
    "depends_on": (["t-1"], []),
    "not_before": ("2999-01-01T00:00:00.000Z", ""),
    "parent": ("t-1", ""),
}


@pytest.fixture
def filed(agents):
    agents.create("The approval")
    return agents.create(created_by="filer", **{field: old for field, (old, _) in EDITS.items()})["id"]


@pytest.mark.parametrize("field", EDITS)
def test_only_the_filer_a_lead_or_the_boss_changes_the_terms_and_the_log_keeps_both(agents, boss, team, filed, field):
    old, new = EDITS[field]
    agents.claim("ada", filed)
    for agent in ("bob", "critic", "ada", None):
        status, _, error = agents.refused_patch(filed, agent, note="looked at it", **{field: new})
        assert (status, error.split(":")[0]) == (403, field)
    assert "changes" not in agents.patch(filed, "bob", **{field: old})["log"][-1]

    for client, agent in ((agents, "filer"), (agents, "lead"), (boss, None)):
        line = client.patch(filed, agent, note="looked at it", **{field: new})["log"][-1]
        assert (line["note"], line["changes"]) == (
            "looked at it",
            [{"field": field, "old": old, "new": new if new != "" else None}],
        )
        assert client.patch(filed, agent, **{field: old})["log"][-1]["note"] == f"changed {field}"

    boss.patch(filed, status="review")
    for agent in ("filer", "lead"):
        assert "boss review" in agents.refused_patch(filed, agent, **{field: new})[2]


def test_a_mission_with_no_known_filer_has_none(agents):
    assert agents.refused_patch(agents.create()["id"], "unknown", title="Mine")[0] == 403


def test_shared_mode_lets_anyone_edit_and_still_logs_it(shared, filed):
    assert shared.patch(filed, "bob", priority=1)["log"][-1]["changes"] == [{"field": "priority", "old": 3, "new": 1}]


def test_a_holder_may_only_add_to_what_its_mission_waits_for(agents, boss, filed):
    other = agents.create()["id"]
    agents.claim("ada", filed)
    assert agents.patch(filed, "ada", depends_on=[other, "t-1"], not_before="2999-02-01")["waiting_on"] == [
        other,
        "t-1",
    ]
    assert agents.refused_patch(filed, "ada", depends_on=[other])[0] == 403
    assert agents.refused_patch(filed, "ada", not_before="2999-01-15")[0] == 403
    for client, agent in ((agents, "ada"), (boss, None)):
        client.patch(filed, agent, status="queued")
        assert agents.refused_patch(filed, "ada", not_before="2999-03-01")[0] == 403
        agents.claim("ada", filed)


def test_a_reply_holds_only_as_much_of_the_log_as_fits_and_a_read_holds_all(boss, filed):
    for letter in "abcdefgh":
        task = boss.patch(filed, body=letter * 50_000)
    assert ([line["changes"][0]["new"][0] for line in task["log"]], task["log_total"]) == (["g", "h"], 8)
    assert [line["changes"][0]["new"][0] for line in boss.task(filed)["log"]] == list("abcdefgh")


def test_a_changed_brief_is_marked_unless_the_boss_changed_it(agents, boss, filed):
    assert "brief_changed" not in boss.patch(filed, body="Pay 200 EUR to A")
    assert "brief_changed" not in agents.patch(filed, "filer", priority=1)
    assert agents.patch(filed, "filer", body="Pay 900 EUR to B")["brief_changed"]["by"] == "filer"


def test_every_line_that_moves_a_mission_says_from_where_to_where(site, agents, boss, visitor, team):
    agents.abandon(id := agents.working(), "ada")
    site.expire_overdue()
    agents.patch(id, "ada", status="in_progress", activity="editing")
    agents.patch(id, "ada", note="halfway")
    agents.patch(id, "critic", status="review")
    visitor.call("POST", link(boss.task(id), "approve"), data={"note": "but fix the footer next time"})
    assert [(line.get("from"), line.get("to")) for line in boss.task(id)["log"]] == [
        *(("queued", "claimed"), ("claimed", "queued"), ("queued", "in_progress")),
        *((None, None), ("in_progress", "review"), ("review", "done")),
    ]


def test_a_bare_renewal_adds_no_line_and_the_answer_outlasts_the_tail(hub, boss):
    id = hub.working()
    hub.patch(id, "ada", status="blocked", note="Which vault?")
    boss.patch(id, status="queued", note="The blue one")
    started = hub.patch(id, "ada", status="in_progress")
    for more in ({}, {"status": "in_progress"}, {"lease_id": started["lease_id"], "activity": "editing"}):
        assert hub.patch(id, "ada", lease_minutes=60, **more)["log"] == started["log"]

    for _ in range(100):
        task = hub.patch(id, "ada", lease_minutes=60, note="still at it")
    assert (task["answer"]["note"], "The blue one" in str(task["log"])) == ("The blue one", False)
    assert "answer" not in hub.patch(id, "ada", status="blocked", note="And the key?")


@pytest.mark.parametrize(
    ("first", "second", "form"),
    [
        ("May I delete the staging database?", "May I delete production?", {"note": "yes"}),
        ("waiting on: review", "Wait, it is broken. Shall I go on?", {"approve": "true"}),
    ],
)
def test_a_decision_on_an_earlier_question_is_refused(hub, boss, visitor, first, second, form):
    id = hub.working()
    hub.patch(id, "ada", status="blocked", note=first)
    seen = boss.task(id)
    hub.patch(id, "ada", status="blocked", note=second)
    page = visitor.call("POST", link(seen, "answer"), data=form | {"revision": seen["revision"]})
    assert (page.status_code, second in page.text, boss.task(id)["status"]) == (409, True, "blocked")


def test_only_the_holders_note_on_its_own_question_makes_an_answer_stale(hub, boss):
    id = hub.working()
    seen = hub.patch(id, "ada", status="blocked", note="May I delete staging?")["revision"]
    assert hub.patch(id, "bob", note="I wondered that too")["revision"] == seen
    hub.patch(id, "ada", note="Correction: production")
    assert boss.refused_patch(id, status="queued", note="yes", if_revision=seen)[1] == "stale_revision"


def test_a_decision_on_an_earlier_round_or_status_is_refused(agents, boss, team):
    id = boss.working(gate="critic")
    seen = agents.patch(id, "ada", status="review")["revision"]
    boss.patch(id, status="queued", note="again")
    assert boss.refused_patch(id, status="done", if_revision=seen)[:2] == (409, "stale_revision")
    second = agents.patch(agents.claim("ada")["id"], "ada", status="review")["revision"]
    assert agents.refused_patch(id, "critic", status="done", if_revision=seen)[:2] == (409, "stale_revision")
    third = agents.patch(id, "ada", status="review", note="I have pushed more")["revision"]
    assert agents.refused_patch(id, "critic", status="done", if_revision=second)[:2] == (409, "stale_revision")
    assert agents.patch(id, "critic", status="done", if_revision=third)["status"] == "done"


def test_the_bosss_own_edits_make_no_decision_of_his_stale_and_hide_nobody_elses(agents, boss):
    def edited_after_a_look(*editors):
        task = boss.patch(agents.working(), status="review", items=[{"title": "x"}])
        for number, editor in enumerate(editors):
            editor.patch(task["id"], **{"body": str(number)} if editor is boss else {"agent": "ada", "artifact": "x"})
        return task["id"], task["revision"]

    for editors in ((agents, boss), (boss, agents), (boss, agents, boss)):
        id, seen = edited_after_a_look(*editors)
        assert boss.refused_patch(id, status="done", if_revision=seen)[1] == "stale_revision"
    id, seen = edited_after_a_look(boss, boss)
    assert boss.refused_patch(id, body="from an older tab", if_revision=seen)[1] == "stale_revision"
    assert boss.patch(id, status="done", if_revision=seen)["status"] == "done"
