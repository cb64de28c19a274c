"""The boss deletes closed missions for good, and nothing that is left trips over the gap."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from hub.cli.prune import to_the_end
from hub.pruning.models import Pruning
from tests.harness.browsing import open_page, press
from tests.harness.processes import clean_environment
from tests.test_backup import done


def closed(boss, title="A mission", status="done", **fields):
    return boss.patch(boss.create(title, **fields)["id"], status=status)["id"]


def delete(boss, id):
    return boss.ok("DELETE", f"/api/tasks/{id}")


def prune(boss, **fields):
    return boss.ok("POST", "/api/tasks/prune", {"older_than_days": 0} | fields)


def test_a_deleted_mission_leaves_nothing_behind_and_its_id_is_not_reused(site, boss, agents):
    boss.register("ada")
    before = set(site.redis.client.keys())
    id = boss.working(body="secret")
    link = boss.patch(id, status="review", items=[{"title": "x"}], artifact="a.png")["review_links"]["approve"]["token"]
    room = boss.ok("POST", "/api/v1/rooms", {"task_id": id})["room"]["id"]
    assert boss.refused("DELETE", f"/api/tasks/{id}")[:2] == (409, "not_closed")
    task = boss.patch(id, status="done")
    assert "boardroom" in boss.refused("DELETE", f"/api/tasks/{id}")[2]
    boss.ok("DELETE", f"/api/v1/rooms/{room}")
    assert agents.refused("DELETE", f"/api/tasks/{id}")[0] == 403

    with boss.watch() as watch:
        assert [boss.ok("DELETE", f"/api/tasks/{id}", key="k") for _ in range(2)] == [{"deleted": True}] * 2
        type, event = watch.next()
    assert (type, event["id"], event["by"]) == ("task.deleted", id, "human")
    assert boss.refused("DELETE", f"/api/tasks/{id}")[0] == 404
    left = {key.split(":")[1] for key in set(site.redis.client.keys()) - before}
    assert left == {"once", "used-link"}
    paths = (f"/api/tasks/{id}", f"/m/{task['view_token']}", f"/r/{link}")
    assert [boss.call("GET", path).status_code for path in paths] == [404, 404, 410]
    assert boss.create()["id"] == "t-2"


def test_what_open_missions_need_stays_and_closed_ones_do_without_it(boss):
    goal, failed = boss.create()["id"], closed(boss, status="failed")
    child = boss.create(parent=goal, depends_on=[failed])["id"]
    boss.patch(goal, status="discarded")
    assert [boss.refused("DELETE", f"/api/tasks/{id}")[1] for id in (goal, failed)] == ["in_use"] * 2

    boss.patch(child, status="discarded")
    delete(boss, goal), delete(boss, failed)
    assert boss.patch(child, status="queued")["waiting_on"] == []
    other = boss.create(parent=child, depends_on=[child])["id"]
    boss.patch(child, depends_on=[failed, boss.create()["id"]])
    assert "no mission" in boss.refused_patch(other, depends_on=[failed])[2]


def test_a_message_about_a_deleted_mission_stays_behind_the_wall(boss, minted):
    boss.project("secret")
    id, walled = boss.create()["id"], minted("walled", "general")
    boss.ok("POST", "/api/messages", {"to": "ada", "body": "x", "task_id": id})
    boss.patch(id, project="secret", status="done")
    delete(boss, id)
    assert (walled.get("/api/messages")["messages"], len(boss.get("/api/messages")["messages"])) == ([], 1)


def test_a_prune_takes_only_what_is_old_closed_asked_for_and_unneeded(boss, agents, minted):
    boss.project("site")
    goal = boss.create("Open goal")["id"]
    under_an_open_goal, awaited = closed(boss, parent=goal), closed(boss)
    waiting = boss.create(depends_on=[awaited])["id"]
    old, failed, elsewhere = closed(boss, "Old"), closed(boss, status="failed"), closed(boss, project="site")
    assert not any(prune(boss, older_than_days=1)["counts"].values())

    preview = prune(boss, dry_run=True)
    assert (preview["counts"], preview["kept"]) == ({"done": 2, "failed": 1, "discarded": 0}, 2)
    assert (preview["examples"][0], len(boss.ids())) == ({"id": old, "status": "done", "title": "Old"}, 7)
    assert agents.refused("POST", "/api/tasks/prune", {"older_than_days": 0})[0] == 403

    with minted("walled", "site").watch() as watch:
        assert prune(boss, status="Failed")["examples"][0]["id"] == failed
        assert prune(boss, project="site")["counts"]["done"] == 1
        assert [(type, event["pruned"]) for type, event in watch.take(1)] == [("project.pruned", [elsewhere])]
    late = closed(boss)
    boss.ok("POST", "/api/tasks/prune", {"closed_before": preview["closed_before"]})
    assert boss.ids() == [goal, under_an_open_goal, awaited, waiting, late]


def test_a_prune_passes_over_a_damaged_record(site, boss):
    for _ in range(3):
        closed(boss)
    site.redis.client.hset("{bureau}:mission:2", "record", "{bad")
    pruned = prune(boss)
    site.wipe()
    assert (pruned["counts"]["done"], pruned["kept"]) == (2, 1)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({}, "either older_than_days or closed_before"),
        ({"older_than_days": 0, "closed_before": "2020-01-01"}, "either"),
        ({"older_than_days": 0, "dryrun": True}, '"dryrun"'),
        ({"older_than_days": 0, "status": "queued"}, "status"),
        ({"older_than_days": 0, "status": []}, "status"),
        ({"older_than_days": 0, "project": ""}, "project"),
        ({"older_than_days": 0, "project": "nowhere"}, "nowhere"),
        ({"older_than_days": -1}, "older_than_days"),
    ],
)
def test_a_prune_that_may_mean_something_else_deletes_nothing(boss, body, says):
    closed(boss)
    assert says in boss.refused("POST", "/api/tasks/prune", body)[2]


def test_the_command_shows_what_it_would_remove_and_asks(site, boss, own_site, tmp_path):
    def answered(answer):
        command = [sys.executable, "-m", "hub.cli", "prune", "--older-than", "0"]
        run = subprocess.run(
            command, env=clean_environment(**site.settings), input=answer, capture_output=True, text=True
        )
        return run.stdout

    for number in range(230):
        closed(boss, f"Mission\x1b[2J {number}")
    kept = boss.create()["id"]
    assert "No missions closed before" in done(site.command("prune"))
    shown = answered("")
    assert ("and 220 more" in shown, "230 mission(s) (230 done)" in shown, "\x1b" in shown) == (True, True, False)
    assert boss.get("/api/tasks/counts")["counts"]["done"] == 230
    assert "230 mission(s) (230 done) deleted" in answered("y\n")

    done(site.command("export", tmp_path / "export"))
    done(own_site.command("import", tmp_path / "export"))
    restored = own_site.boss(own_site.replica())
    assert (restored.ids(), restored.create()["id"]) == ([kept], "t-232")


def test_a_prune_that_takes_several_calls_adds_them_up(site, boss, monkeypatch):
    monkeypatch.setattr("hub.pruning.store.BATCHES", 1)
    for number in range(205):
        closed(boss, status="failed" if number % 100 else "done")
    everything = Pruning(older_than_days=0)
    pruned = site.with_services(lambda services: to_the_end(services, everything))
    assert (pruned["counts"], len(pruned["examples"]), boss.ids()) == ({"done": 3, "failed": 202}, 10, [])


def test_the_pages_delete_a_mission_and_follow_a_prune(boss, browser):
    first, _ = closed(boss, "First"), closed(boss, "Second")
    page = open_page(browser, boss, f"/missions/{first}")
    press(page, "Delete")
    expect(page.get_by_role("status")).to_contain_text("t-1 deleted")
    expect(page.locator(".tile")).to_have_count(1)
    prune(boss)
    expect(page.locator(".tile")).to_have_count(0)
