"""What the hub tells a page about a mission, so that the page needs no rule of its own."""

import pytest

from tests.test_dependencies import stuck
from tests.test_evidence import draw


def actions(client, id, agent=None):
    return client.get(f"/api/tasks/{id}", actions=1, agent=agent)["actions"]


def names(client, id, agent=None):
    return {action["name"] for action in actions(client, id, agent)}


STATES = {
    "queued": lambda agents, boss: agents.create()["id"],
    "held": lambda agents, boss: agents.working(),
    "question": lambda agents, boss: agents.patch(agents.working(), "ada", status="blocked", note="Why?")["id"],
    "stopped": lambda agents, boss: boss.patch(agents.working(), status="blocked", note="No")["id"],
    "boss review": lambda agents, boss: agents.patch(agents.working(), "critic", status="review")["id"],
    "critic review": lambda agents, boss: agents.patch(boss.working(gate="critic"), "ada", status="review")["id"],
    "dependency": lambda agents, boss: stuck(agents)[-1],
    "failed": lambda agents, boss: agents.patch(agents.working(), "ada", status="failed")["id"],
}


@pytest.mark.parametrize("agent", ["human", "lead", "critic", "ada", "bob"])
def test_every_action_that_is_offered_works(agents, boss, team, agent):
    client = boss if agent == "human" else agents
    tried = 0
    for state in STATES.values():
        for position in range(len(actions(client, state(agents, boss), agent))):
            action = actions(client, id := state(agents, boss), agent)[position]
            client.patch(id, agent, note="why", **action.get("change", {}))
            tried += 1
    assert bool(tried) == (agent != "bob")


def test_who_is_offered_what(agents, boss, team):
    id = STATES["boss review"](agents, boss)
    assert names(boss, id) == {"approve", "send_back", "discard", "edit", "move", "lower_review"}
    assert (names(agents, id, "lead"), names(agents, id, "critic"), names(agents, id)) == ({"move"}, set(), set())
    assert names(agents, STATES["critic review"](agents, boss), "critic") == {"approve", "send_back", "discard"}
    assert agents.refused("GET", f"/api/tasks/{id}?actions=1&agent=human")[0] == 403


def test_a_dependency_that_cannot_be_reopened_is_not_offered_for_a_retry(boss):
    failed = boss.create(project=boss.project("gone")["id"])["id"]
    id = boss.create(depends_on=[failed])["id"]
    boss.patch(failed, status="failed")
    assert "retry_dependency" in names(boss, id)
    boss.ok("DELETE", "/api/projects/gone")
    assert names(boss, id) & {"retry_dependency", "go_on_without"} == {"go_on_without"}


def test_an_artifact_says_which_image_it_is_and_at_which_version(agents):
    id = agents.patch(agents.working(), artifacts=["/api/knowledge?file=a.svg", "https://example.com/a.png"])["id"]
    assert [artifact.get("image") for artifact in agents.task(id)["artifacts"]] == [
        {"file": "a.svg", "version": None},
        None,
    ]
    draw(agents, "a.svg", "red")
    assert agents.task(id)["artifacts"][0]["image"]["version"] == agents.get("/api/knowledge", file="a.svg")["version"]


def test_of_a_forms_rulings_only_the_new_ones_are_filed(boss):
    id = boss.patch(boss.create()["id"], items=[{"title": "Soup"}, {"title": "Tea"}])["id"]
    form = [{"id": "i1", "verdict": "approved", "comment": ""}, {"id": "i2", "verdict": "proposed", "comment": ""}]
    once = boss.patch(id, rulings=form)
    assert (once["log"][-1]["note"], once["undecided_items"]) == ("verdicts: i1 approved", 1)
    assert boss.patch(id, rulings=form) == once
