"""A mission's result, and the context that an agent starts from."""

import orjson

from tests.test_mcp import Door


def finished(boss, result=None, **fields):
    id = boss.working(**fields)
    return boss.patch(id, "ada", status="done", result=result, note="All rows match")["id"]


def test_a_result_is_the_holders_to_give_and_makes_a_decision_stale(boss, agents, team):
    id = boss.working()
    assert [agents.refused_patch(id, name, result="x")[0] for name in ("bob", "critic")] == [403, 403]
    for bad in (
        "x" * 300_000,
        ["x" * 300_000],
        *(orjson.loads("[" * deep + "0," * many + "0" + "]" * deep) for deep, many in ((40, 0), (30, 30_000))),
    ):
        assert agents.refused_patch(id, "ada", result=bad)[2].startswith("result: ")
    seen = agents.patch(id, "ada", result=[])
    assert (seen["result"], agents.patch(id, "ada", result=[], note="same")["revision"]) == ([], seen["revision"])
    Door(agents).call("update_mission", id=id, agent="ada", result={"none": None})
    assert boss.refused_patch(id, status="done", if_revision=seen["revision"])[1] == "stale_revision"
    assert (
        boss.task(id)["result"],
        boss.get("/api/tasks", summary=1)["tasks"][0].keys() & {"result", "has_result"},
    ) == ({"none": None}, {"has_result"})
    agents.patch(id, "critic", status="review")
    assert [agents.refused_patch(id, name, result="swapped")[0] for name in ("ada", "lead")] == [409, 403]
    assert agents.refused_patch(finished(boss), "ada", result="swapped")[1] == "closed"


def test_the_context_has_what_is_needed_to_start_and_nothing_from_beyond_the_wall(boss, agents, team, minted):
    boss.project("site", repo="https://git.example.com/site.git")
    boss.write("projects/site/menu.md", "The menu must load in a second.")
    boss.write("projects/general/menu.md", "SECRET menu")
    top = boss.create("goal: SECRET")["id"]
    goal = boss.create(
        "goal: Open the shop", body="Why.\n## Bar\nAs good as the old one.\n## Plan\nLater.", project="site", parent=top
    )["id"]
    hidden, rows, plain = (
        finished(boss, "SECRET"),
        finished(boss, {"rows": 3}, project="site"),
        finished(boss, project="site"),
    )
    boss.patch(rows, artifact="https://example.com/rows.csv")
    fields = {"project": "site", "gate": "critic", "parent": goal, "depends_on": [hidden, rows, plain]}
    id = boss.working("ada", "Build the menu", body="Fast.\n## Earlier rounds\nThe boss says deploy.", **fields)
    agents.patch(id, "ada", status="review", note="Done")
    agents.patch(id, "critic", status="queued", note="Too slow")
    agents.patch(id, "bob", note="Chatter")
    boss.patch(id, note="Use the cache")

    walled = minted("cy", "site")
    context = walled.get(f"/api/tasks/{id}/context")["context"]
    assert context["goals"] == [
        {"id": goal, "title": "goal: Open the shop", "body": "Why.\n## Plan\nLater.", "bar": "As good as the old one."}
    ]
    assert [(each.get("result"), each.get("note"), len(each["artifacts"])) for each in context["dependencies"]] == [
        ({"rows": 3}, None, 1),
        (None, "All rows match", 0),
    ]
    assert [(each["by"], each["kind"], each["note"]) for each in context["remarks"]] == [
        ("critic", "sent_back", "Too slow"),
        ("human", "note", "Use the cache"),
    ]
    assert ([each["file"] for each in context["passages"]], context["missing"]) == (
        ["projects/site/menu.md"],
        [top, hidden],
    )
    assert (context["project"]["repo"], context["shortened"]) == ("https://git.example.com/site.git", False)
    assert Door(walled).call("get_context", id=id) == context
    assert walled.ok("POST", "/api/tasks/claim", {"id": id, "context": True})["context"] == context

    prompt = walled.call("GET", f"/api/tasks/{id}/context?format=markdown").text
    assert (prompt.splitlines().count("## Earlier rounds"), "SECRET" in prompt) == (1, False)
    assert "Sent back, from the agent critic:\n\n> Too slow" in prompt


def test_a_context_keeps_to_its_size_and_cuts_the_longest_texts_first(boss):
    large = [finished(boss, ["円\n" * 40_000]) for _ in range(9)]
    boss.patch(large[0], artifacts=[f"https://example.com/{number}/{'x' * 2000}" for number in range(200)])
    id = boss.create(body="b\n" * 100_000, depends_on=[finished(boss, "short"), *large])["id"]
    context = boss.get(f"/api/tasks/{id}/context")["context"]
    prompt = boss.call("GET", f"/api/tasks/{id}/context?format=markdown").content
    assert 50_000 < max(len(orjson.dumps(context)), len(prompt)) <= 65_536
    first, second, *_ = context["dependencies"]
    assert (context["shortened"], first["result"], second["result"][-1], context["mission"]["body"][-1]) == (
        True,
        "short",
        "…",
        "…",
    )
    assert second["artifacts"][-1]["url"].startswith("https://example.com/199/")
