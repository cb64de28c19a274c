"""Closed missions leave Redis for the history database, and no client can tell."""

import re

from tests.harness.waiting import until
from tests.test_evidence import draw, rename, shown


def closed(boss, title="A mission", status="done", agent="ada", **fields):
    return boss.patch(boss.working(agent, title, **fields), agent, status=status)["id"]


def every_page(client, **query):
    ids, cursor = [], {}
    while True:
        page = client.get("/api/tasks", **query | cursor)
        ids += (task["id"] for task in page["tasks"])
        if not page["next_cursor"]:
            return ids
        cursor = {"cursor": page["next_cursor"]}


def varied(past):
    """Missions of every shape, some of them past each limit of a view. Returns a walled client."""
    past.wipe()
    boss = past.chief
    boss.project("site", capacity=9)
    draw(boss, "projects/site/a.svg", "the site's")
    goal = boss.create("goal: launch")["id"]
    for status in ("done", "failed", "discarded", "done"):
        closed(boss, "円\0 " + status, status, parent=goal, project="site", body="a\u2028b\0", created_by="human")
        boss.create("open", gate="critic")
    ruled = boss.working("bob", project="site", gate="critic")
    boss.patch(ruled, "bob", status="review", items=[{"title": "x"}, {"title": "y"}], artifact="projects/site/a.svg")
    boss.patch(ruled, status="queued", note="Again", verdicts=[{"id": "i1", "verdict": "rejected", "comment": "No"}])
    boss.claim("cy", ruled)
    boss.patch(ruled, "cy", status="done")
    large = boss.working()
    boss.patch(large, items=[{"title": str(at), "body": "é" * 60_000} for at in range(5)], artifacts=["u"] * 600)
    for at in range(110):
        boss.patch(large, note=str(at) * (100_000 if at in (3, 4, 5, 6, 7) else 1))
        if at % 40 == 0:
            past.copy()
    boss.patch(large, status="done", verdicts=[{"id": "i5", "verdict": "approved"}])
    inner = boss.create("goal: inner", parent=goal)["id"]
    closed(boss, parent=inner)
    boss.patch(inner, status="done")
    boss.ok("POST", "/api/messages", {"body": "about it", "task_id": ruled, "to": "bob"})
    return past.client(past.hub, boss.mint("walled", "site"))


def everything(past, walled):
    boss, found = past.chief, {}
    filters = ["", "status=done,failed", "project=site", "assignee=ada", "parent=t-1", "gate=critic", "summary=1"]
    filters += [
        "left_for_later=1",
        "needs_boss=0",
        "created_by=human&order=newest",
        "since=2001-01-01&until=2999-01-01",
    ]
    paths = [f"/api/tasks?{each}" for each in filters] + ["/api/tasks/counts", "/api/projects", "/api/messages"]
    for task in boss.get("/api/tasks", summary=1)["tasks"]:
        paths += (
            f"/api/tasks/{task['id']}{rest}" for rest in ("", "?tail=1&actions=1", "/log?cursor=2", "/items?limit=4")
        )
        found[task["id"]] = re.sub(r"nonce[-=]\S+", "", boss.call("GET", f"/m/{task['view_token']}").text)
    for name, client in (("boss", boss), ("walled", walled)):
        found |= {(name, path): client.call("GET", path).text for path in paths}
        found[name] = client.snapshot(), [every_page(client, limit=3, order=each) for each in ("oldest", "newest")]
    return found


def test_every_read_is_the_same_after_missions_have_left_and_after_they_return(past):
    walled = varied(past)
    before, all_ids = everything(past, walled), past.in_redis()
    past.archive()
    assert past.in_redis() == past.chief.ids(status="queued")
    assert everything(past, walled) == before
    assert shown(past.chief, past.chief.task("t-10"), "projects/site/a.svg") == "the site's"
    assert past.chief.call("GET", "/m/no%00such").status_code == 404
    assert (past.in_redis(), past.problems()) == (past.chief.ids(status="queued"), [])

    # A refused write brings a mission back, and changes nothing.
    for id in reversed(all_ids):
        assert past.chief.call("PATCH", f"/api/tasks/{id}", {"note": "x", "if_revision": 999}).status_code == 409
    assert past.in_redis() == all_ids
    assert (everything(past, walled), past.problems()) == (before, [])


def test_a_write_brings_a_mission_back_with_its_goals_and_a_wall_keeps_it_away(past):
    boss = past.chief
    boss.project("site")
    outer = boss.create("goal: outer")["id"]
    inner = boss.create("goal: inner", parent=outer)["id"]
    leaf, other = closed(boss, parent=inner), closed(boss)
    boss.patch(inner, status="done")
    boss.patch(outer, status="done")
    past.archive()
    walled = past.client(past.hub, boss.mint("walled", "site"))
    assert walled.refused_patch(leaf, note="x")[0] == 404
    assert boss.try_claim("ada", id=other) == f"{other} is done, not queued; claim another"
    assert past.in_redis() == []

    assert boss.patch(leaf, status="queued")["log"][-1]["from"] == "done"
    past.archive()
    assert past.in_redis() == [outer, inner, leaf]
    discarded = boss.ok("PATCH", f"/api/tasks/{outer}", {"status": "discarded", "cascade": True})
    assert (discarded["cascade"]["discarded"], past.agents.patch(other, "bob", note="late")["log_total"]) == (1, 3)
    past.archive()
    assert (past.in_redis(), boss.task(other)["log"][-1]["note"], past.problems()) == ([], "late", [])


def test_dependencies_rooms_renames_and_retries_reach_archived_missions(past):
    boss = past.chief
    boss.project("site")
    done, failed, debated = closed(boss, project="site"), closed(boss, status="failed"), closed(boss)
    first = boss.ok("PATCH", f"/api/tasks/{done}", {"note": "once"}, key="k")
    room = boss.ok("POST", "/api/v1/rooms", {"task_id": debated})["room"]["id"]
    past.archive()
    assert past.in_redis() == [debated]
    boss.ok("DELETE", f"/api/v1/rooms/{room}")
    until(lambda: past.archive() or not past.in_redis())
    assert boss.get("/api/v1/rooms", task_id=debated)["rooms"][0]["id"] == room

    ready, parked = boss.create(depends_on=[done]), boss.create(depends_on=[failed])
    assert (ready["waiting_on"], parked["status"], past.in_redis()) == ([], "blocked", [ready["id"], parked["id"]])
    assert "retry_dependency" in [each["name"] for each in boss.get(f"/api/tasks/{parked['id']}", actions=1)["actions"]]
    assert boss.patch(parked["id"], retry_dependency=failed)["waiting_on"] == [failed]
    assert boss.ok("PATCH", f"/api/tasks/{done}", {"note": "once"}, key="k") == first
    assert boss.ok("POST", "/api/v1/rooms", {"task_id": debated})["room"]["topic"] == "A mission"

    past.archive()
    rename(boss, "site", "shop")
    assert (boss.ids(project="shop"), boss.task(done)["project"], done in past.in_redis()) == ([done], "shop", False)
    boss.ok("DELETE", "/api/projects/shop")
    boss.project("shop")
    assert (boss.ids(project="shop"), boss.task(done)["project_deleted"], past.problems()) == ([], True, [])


def test_a_mission_leaves_only_once_it_is_old_enough_or_memory_is_short(past):
    boss = past.chief
    id = closed(boss)
    past.sweeper()
    until(lambda: boss.ids(q="mission") and boss.get("/api/hub/history")["waiting"] == 0)
    assert past.in_redis() == [id]
    past.redis.client.config_set("maxmemory", round(past.redis.client.info()["used_memory"] / 0.65))
    until(lambda: not past.in_redis())
    assert (boss.task(id)["status"], boss.get("/api/hub/history")["archived"]) == ("done", 1)
    assert boss.metric("bureau_archived_missions") == 1


def test_deleting_and_pruning_cover_both_stores_without_bringing_anything_back(past, databases):
    boss = past.chief
    goal = boss.create("goal: open")["id"]
    kept, needed, *old = closed(boss, parent=goal), *(closed(boss, "secret plan") for _ in range(4))
    waiting = boss.create(depends_on=[needed])["id"]
    past.archive()
    live = closed(boss, "secret plan")
    assert boss.refused("DELETE", f"/api/tasks/{needed}")[1] == "in_use"
    boss.ok("DELETE", f"/api/tasks/{old[0]}")
    assert (boss.call("GET", f"/api/tasks/{old[0]}").status_code, old[0] in boss.ids(q="secret")) == (404, False)

    preview = boss.ok("POST", "/api/tasks/prune", {"older_than_days": 0, "dry_run": True})
    assert ([each["id"] for each in preview["examples"]], preview["kept"]) == ([*old[1:], live], 2)
    assert boss.ok("POST", "/api/tasks/prune", {"older_than_days": 0})["counts"]["done"] == 3
    assert (boss.ids(), past.in_redis()) == ([goal, kept, needed, waiting], [goal, waiting])
    assert boss.get("/api/tasks/counts")["counts"]["done"] == 2
    past.copy()
    for table, column in (("entries", "number"), ("documents", "number"), ("words", "rowid / 4096")):
        assert databases.sql(f"SELECT count(DISTINCT {column}) FROM bureau_{table}", past.url) == "4"
    assert (past.redis.client.keys("{bureau}:log:*"), past.problems()) == ([], [])


def test_with_no_database_lists_are_narrowed_and_history_is_refused_by_the_settings_name(site, boss):
    first = boss.create(created_by="human")
    until(lambda: boss.get("/api/state")["now"] > first["created_at"])
    second = site.client(site.strict).create(created_by="ada")
    assert boss.ids(since=second["created_at"]) == boss.ids(created_by="ada") == [second["id"]]
    assert boss.ids(until=second["created_at"].replace("Z", " 00:00"), q=" ") == [first["id"]]
    assert "next day" in boss.refused("GET", "/api/tasks?since=2026-03-01&until=2026-03-01")[2]
    for path in ("/api/tasks?q=x", "/api/audit", "/api/audit?format=csv", "/api/insights"):
        status, code, error = boss.refused("GET", path)
        assert (status, code, "BUREAU_DATABASE_URL" in error) == (409, "no_database", True)
    assert (boss.get("/api/hub/history")["state"], site.redis.client.keys("{bureau}:*cop[yi]*")) == ("none", [])
