"""An upgrade from the release that stored format 1, with that release's own processes."""

import subprocess

import pytest

from hub.base.settings import Settings
from hub.migrations import runner
from hub.missions.store import lifetimes
from hub.storage.database import Database
from hub.storage.format import FORMAT
from tests.harness.processes import ROOT
from tests.harness.waiting import until
from tests.test_evidence import draw, rename, shown

RELEASE_OF_FORMAT_1 = "ac388e5"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE_OF_FORMAT_1, "hub", "sweeper", "poker"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


@pytest.fixture
def old(own_site, release):
    """The boss of a running hub of format 1."""
    own_site.start("sweeper", cwd=release)
    boss = own_site.boss(own_site.replica(cwd=release))
    boss.sweep()
    assert stored_format(own_site) == "1"
    return boss


def stored_format(site):
    return site.redis.client.get("{bureau}:format")


def left_blocked(old):
    """Format 1 kept a dependant blocked after its failed dependency had been reopened."""
    failed = old.working()
    dependant = old.create(depends_on=[failed])["id"]
    old.patch(failed, status="failed")
    old.patch(failed, status="queued", priority=9)
    return dependant


def test_the_first_new_process_shuts_the_old_ones_out_and_the_new_rules_cover_old_work(own_site, release, old):
    goal, proposal, held = old.create("goal: x")["id"], old.create("Propose project: y")["id"], old.working("ada")
    stopped = old.patch(old.working("bob"), status="blocked", note="stop")["id"]
    handed = old.patch(old.working("bob"), "bob", status="blocked", note="waiting on: review")["id"]
    orphan = old.patch(old.patch(old.working("gone"), "gone", status="blocked")["id"], status="queued")["id"]
    old.ok("DELETE", "/api/agents/gone")
    freed = left_blocked(old)
    assert "older Bureau" in own_site.command("doctor").stderr
    assert old.get("/ready")["ok"]

    replica = own_site.replica()
    boss, agents = own_site.boss(replica), own_site.client(replica)
    waiting = {task["id"]: task["needs_boss"]["reason"] for task in boss.get("/api/tasks", needs_boss=1)["tasks"]}
    assert waiting == {goal: "no_lead", proposal: "proposal", stopped: "stopped", handed: "hand_over"}
    assert agents.refused_patch(stopped, "bob", status="in_progress")[:2] == (409, "lease_lost")
    assert agents.patch(held, "ada", status="done")["status"] == "done"
    assert (agents.try_claim("cy"), boss.task(freed)["status"]) == (orphan, "queued")

    before = boss.snapshot()
    for method, path in (
        ("GET", "/ready"),
        ("GET", "/api/tasks"),
        ("POST", "/api/tasks"),
        ("POST", "/api/tasks/claim"),
    ):
        assert old.call(method, path, {"title": "x", "agent": "ada"}).status_code == 503
    latecomer = own_site.start("hub", cwd=release)
    assert (latecomer.wait(), "upgrade Bureau" in latecomer.output) == (1, True)
    assert (boss.snapshot(), stored_format(own_site), own_site.problems()) == (before, str(FORMAT), [])


def test_old_images_and_pokes_keep_their_projects_and_a_walled_author_gains_none(own_site, old):
    for id in ("site", "mine", "secret"):
        old.project(id)
        draw(old, f"projects/{id}/{'other' if id == 'mine' else 'a'}.svg", id)
    renamed = old.patch(old.working("bob", project="site"), "bob", artifact="projects/site/a.svg")
    cy = own_site.client(old, old.mint("cy", "site"))
    early = cy.patch(cy.working("cy", project="site"), artifact="projects/site/later.svg")
    rename(old, "site", "shop")
    old.project("site")
    old.ok("POST", "/api/pokes", {"url": f"{old.url}/health", "filter": {"project": old.project("gone")["id"]}})
    old.ok("DELETE", "/api/projects/gone")
    ada = own_site.client(old, old.mint("ada", "mine"))
    moved = old.patch(ada.patch(ada.working(project="mine"), artifact="projects/mine/a.svg")["id"], project="secret")
    old.ok("POST", "/api/pokes", {"url": f"{old.url}/health", "filter": {"project": "shop"}})
    assert shown(old, moved, "projects/mine/a.svg") == "secret"

    boss = own_site.boss(own_site.replica())
    rename(boss, "shop", "store")
    assert (shown(boss, renamed, "projects/site/a.svg"), shown(boss, moved, "projects/mine/a.svg")) == ("site", 404)
    draw(boss, "projects/site/later.svg", "the new site's")
    assert shown(boss, early, "projects/site/later.svg") == 404
    boss.project("gone")
    assert sorted(poke["filter"]["project"] for poke in boss.get("/api/pokes")["pokes"]) == ["gone@deleted-6", "store"]
    assert own_site.problems() == []


def test_an_upgrade_that_was_cut_off_is_finished_once_by_however_many_start(own_site, old):
    early = left_blocked(old)
    goals = [old.create("goal: x")["id"] for _ in range(420)]
    late = left_blocked(old)

    async def begin_and_die(services):
        for _ in range(2):
            at = await services.get(Database).run(runner.NEXT, {"steps": {"2": len(runner.MIGRATIONS[2])}})
            await runner.MIGRATIONS[2][at["step"]](
                services.get(Database), lifetimes(Settings()) | {"at": at, "seed": "s"}
            )

    own_site.with_services(begin_and_die)
    assert stored_format(own_site) == "1>2"
    own_site.start("sweeper")
    own_site.start("poker")
    boss = own_site.boss(own_site.replicas(2)[0])
    assert boss.ids(needs_boss=1) == goals
    assert [boss.events(id).count("task.requeued") for id in (early, late)] == [1, 1]
    assert (stored_format(own_site), own_site.problems()) == (str(FORMAT), [])


def test_a_process_that_outlives_a_later_upgrade_touches_nothing(own_site):
    boss = own_site.boss(own_site.replica())
    boss.create()
    for later in (f"{FORMAT}>{FORMAT + 1}", FORMAT + 1):
        own_site.redis.client.set("{bureau}:format", later)
        reply = boss.call("POST", "/api/tasks", {"title": "x"})
        assert (reply.status_code, "newer Bureau" in reply.text) == (503, True)
    until(lambda: boss.call("GET", "/ready").status_code == 503)
    assert own_site.redis.client.hget("{bureau}:counters", "mission") == "1"
