import re

import pytest

from hub.api.admission import Access
from hub.app import ENDPOINTS
from tests.harness.client import Client
from tests.harness.site import AGENTS_TOKEN, BOSS_TOKEN


@pytest.mark.parametrize("token", [None, "wrong", AGENTS_TOKEN[:-1]])
def test_every_api_call_needs_a_token(site, token):
    guarded = [each for each in ENDPOINTS if each.access in (Access.AGENT, Access.WATCHER, Access.BOSS, Access.LOBBY)]
    others = {each.path for each in ENDPOINTS if each not in guarded and each.path.startswith("/api/")}
    assert others == {"/api/session", "/api/v1/agents/events", "/api/v1/agents/actions"}
    with Client(site.strict.url, token) as client:
        for endpoint in guarded:
            reply = client.call(endpoint.method, re.sub(r"\{.*?\}", "x", endpoint.path))
            assert (reply.status_code, reply.json()["error"]) == (401, "unauthorized"), endpoint.path


def test_only_the_event_stream_takes_its_token_in_the_query(visitor):
    assert visitor.call("GET", f"/api/tasks?token={AGENTS_TOKEN}").status_code == 401
    with visitor.watch(f"token={AGENTS_TOKEN}") as watch:
        assert watch.last_id == "0-0"


@pytest.mark.parametrize("human", ["human", " Human"])
def test_only_the_boss_token_acts_as_human(agents, human):
    id = agents.create()["id"]
    for method, path, body in [
        ("POST", "/api/tasks", {"title": "x", "created_by": human}),
        ("POST", "/api/tasks/claim", {"agent": human}),
        ("PATCH", f"/api/tasks/{id}", {"agent": human, "note": "x"}),
        ("POST", "/api/messages", {"from": human, "body": "x"}),
        ("POST", "/api/agents/heartbeat", {"name": human}),
    ]:
        assert agents.refused(method, path, body)[:2] == (403, "forbidden")


def test_nobody_acts_as_the_system(boss):
    assert boss.refused_patch(boss.create()["id"], "system", note="lease expired")[0] == 400


def test_who_filed_a_mission_that_names_nobody(agents, boss, shared):
    assert [client.create()["created_by"] for client in (agents, boss, shared)] == ["unknown", "human", "human"]


def test_the_boss_token_acts_as_whoever_it_names(boss):
    id = boss.working()
    assert boss.refused_patch(id, "ada", status="review")[1] == "gate"
    assert boss.patch(id, note="x")["log"][-1]["by"] == "human"


def test_links_reach_the_boss_alone_in_strict_mode(agents, boss, shared, visitor, team):
    with agents.watch() as agents_watch, boss.watch() as boss_watch:
        in_review, blocked = agents.create()["id"], agents.create()["id"]
        seen = [agents.patch(in_review, "critic", status="review"), agents.patch(blocked, "critic", status="blocked")]
        seen += agents_watch.take(4)
        boss_events = boss_watch.take(4)
    with agents.watch(last_id="0-0") as replayed:
        seen += replayed.take(6)
    seen += [agents.task(in_review), agents.get("/api/tasks"), agents.get("/api/state"), boss.get("/api/state")["log"]]
    seen += [visitor.call("GET", f"/m/{agents.task(id)['view_token']}").text for id in (in_review, blocked)]

    links = [*boss.task(in_review)["review_links"].values(), boss.task(blocked)["answer_link"]]
    assert len({link["token"] for link in links}) == 3
    for link in links:
        assert re.fullmatch("[0-9a-f]{32}", link["token"])
        assert link["token"] in str(boss_events)
        assert link["token"] in str(shared.get("/api/tasks"))
        assert link["token"] not in str(seen)


def test_no_secret_reaches_the_log(site, boss, visitor):
    task = boss.patch(boss.create()["id"], status="blocked")
    visitor.call("GET", f"/r/{task['answer_link']['token']}")
    with visitor.watch(f"token={BOSS_TOKEN}"):
        pass
    assert "serving" in site.strict.output
    for secret in (task["answer_link"]["token"], BOSS_TOKEN, AGENTS_TOKEN):
        assert secret not in site.strict.output
