"""A file's history, from a real scribe and a real repo."""

from tests.harness.waiting import until

HISTORY = "/api/knowledge/history"


def story(client, file, **query):
    changes = client.get(HISTORY, file=file, **query)["changes"]
    return [(each["author"], each["change"], each["message"]) for each in changes]


def test_it_covers_an_adopted_repo_hand_edits_and_deletions(own_site):
    own_site.brain.mkdir()
    file = "[é]*.md"
    (own_site.brain / file).write_text("one")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "From before"]):
        own_site.git(*command)
    scribe, boss = own_site.sweeper(), own_site.boss(own_site.replica())
    boss.write("é.md", "a name that the other would match as a pattern")
    boss.sweep()
    (own_site.brain / file).write_text("two")
    boss.sweep()
    version = boss.write(file, "three", author="ada", message="m" * 1000)["version"]
    deletion = {"file": file, "if_version": version - 1}
    assert boss.call("DELETE", "/api/knowledge", params=deletion).json()["code"] == "version_conflict"
    boss.ok("DELETE", "/api/knowledge", params=deletion | {"if_version": version})

    assert story(boss, file) == [
        ("human", "deleted", f"delete {file}"),
        ("ada", "edited", "m" * 298 + ".."),
        ("human", "edited", "intake: files dropped or edited by hand"),
        ("A person", "created", "From before"),
    ]
    assert [boss.get(HISTORY, file=file, limit=limit)["more"] for limit in (3, 4)] == [True, False]
    assert story(boss, "never.md") == []
    assert own_site.redis.client.keys("*brain-[qa]*") == []

    scribe.stop()
    until(lambda: not boss.get("/api/knowledge/status")["scribe"])
    assert boss.call("GET", HISTORY, params={"file": file}).json()["code"] == "no_scribe"


def test_it_follows_a_rename_and_never_crosses_a_wall(own_site):
    own_site.sweeper()
    hub = own_site.replica()
    boss = own_site.boss(hub)
    for id in ("reused", "old", "theirs"):
        boss.project(id)
    for file in ("reused/a.md", "reused/only-theirs.md", "theirs/b.md"):
        boss.write(f"projects/{file}", "same", author="SECRET")
    boss.write("projects/old/a.md", "same", author="ada", message="Begin")
    boss.ok("DELETE", "/api/projects/reused")
    boss.ok("POST", "/api/projects/rename", {"from": "old", "to": "reused"})
    walled = own_site.client(hub, boss.mint("ada", "reused"))

    moved = ("human", "moved", "move projects/old/ to projects/reused/")
    expected = [moved, ("ada", "created", "Begin")]
    assert story(walled, "projects/reused/a.md") == story(boss, "projects/reused/a.md") == expected
    assert story(walled, "projects/reused/a.md", limit=1) == [moved]
    assert story(walled, "projects/reused/only-theirs.md") == []
    assert walled.call("GET", HISTORY, params={"file": "projects/theirs/b.md"}).status_code == 403

    like_a_move = "move projects/theirs/ to projects/reused/"
    walled.write("projects/reused/b.md", "same", message=like_a_move)
    assert story(walled, "projects/reused/b.md") == [("ada", "created", like_a_move)]

    boss.sweep()
    (own_site.brain / "projects/reused/b.md").write_text("by hand")
    own_site.git("commit", "-qam", "Also about SECRET")
    boss.sweep()
    assert [story(each, "projects/reused/b.md")[0][2] for each in (walled, boss)] == ["", "Also about SECRET"]
    assert own_site.problems() == []
