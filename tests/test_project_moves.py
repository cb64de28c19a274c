"""A project's folder that is too large to move in one script."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from hub.access.callers import Caller
from hub.base.errors import Refusal
from hub.base.settings import Settings
from hub.brain.models import Write
from hub.brain.store import Brain
from hub.missions.store import lifetimes
from hub.project_admin.store import CREATE, RENAME
from hub.storage.database import Database
from tests.harness.debater import open_room, register, sit
from tests.harness.site import Site
from tests.harness.stock import contents
from tests.harness.waiting import until
from tests.test_backup import done
from tests.test_evidence import draw, rename, shown

BOSS = Caller("boss")
NAMES = [f"{number:04}.md" for number in range(450)]


def fill(site, folder, names=NAMES):
    """Each note holds the path that it was written at."""

    async def write(services):
        await asyncio.gather(
            *(services.get(Brain).write(BOSS, Write(file=folder + n, content=folder + n)) for n in names)
        )

    site.with_services(write)


def is_moving(site):
    return site.redis.client.hexists("{bureau}:brain", "moves")


def begin(site, script, arguments):
    """Leave a move as a replica would that died after the script that began it."""
    site.with_services(lambda services: services.get(Brain).moves.run(script, BOSS.writing(None) | arguments))
    assert (is_moving(site), site.problems()) == (True, [])


def paths(folder, names=NAMES):
    return sorted(folder + name for name in names)


def listed(client, **query):
    return client.get("/api/knowledge", **query)["files"]


@pytest.fixture
def reused(site, boss):
    """Returns what begins two moves: `site` is deleted, and `draft` is to take its id. Both have the same names."""
    for id in ("site", "draft"):
        boss.project(id)
        fill(site, f"projects/{id}/")

    def reuse():
        boss.ok("DELETE", "/api/projects/site")
        begin(site, RENAME, {"from": "draft", "to": "site"})

    return reuse


def test_no_script_handles_more_than_a_batch_of_files(site, boss):
    boss.project("site")
    fill(site, "projects/site/", [f"{number}.md" for number in range(1500)])
    commands = [0]
    with site.redis.client.monitor() as monitor:
        assert boss.get("/api/projects/site/effects", new_id="web")["counts"]["notes"] == 1500
        assert rename(boss, "site", "web")["brain"] == {"moved": True}
        assert not is_moving(site)
        boss.ok("DELETE", "/api/projects/web")
        assert boss.ok("POST", "/api/projects", {"id": "web"})["old_notes"] == "projects/web@deleted-2/"
        site.redis.client.echo("over")
        while (seen := monitor.next_command())["command"] != "ECHO over":
            if seen["client_type"] == "lua":
                commands[-1] += 1
            else:
                commands.append(0)
    assert max(commands) < 5000
    assert len(listed(boss, dir="projects/web@deleted-2")) == len(listed(boss)) == 1500


@pytest.mark.parametrize("call", ["read", "list", "search", "append", "delete", "show", "foresee", "rename"])
def test_a_call_in_mid_move_sees_the_move_as_made(site, boss, minted, reused, call):
    ada, last = minted("ada", "draft"), f"projects/site/{NAMES[-1]}"
    draw(ada, "projects/draft/z.svg", "red")
    ada.search("draft")
    reused()
    own = f"projects/draft/{NAMES[-1]}"
    match call:
        case "read":
            assert ada.read(last) == own
        case "list":
            assert listed(ada) == paths("projects/site/", [*NAMES, "z.svg"])
        case "search":
            found = ada.get("/api/knowledge/search", q=NAMES[-1][:4])["results"]
            assert [(each["file"], each["text"]) for each in found] == [(last, own)]
        case "append":
            assert ada.call("POST", "/api/knowledge", {"file": own, "content": "x"}).json()["file"] == last
            ada.write(last, "more", mode="append")
            assert ada.read(last) == f"{own}\nmore"
        case "delete":
            boss.ok("DELETE", f"/api/knowledge?file={last}")
            assert last not in listed(ada)
        case "show":
            assert "<img" in ada.ok("POST", "/api/markdown", {"texts": ["![](projects/draft/z.svg)"]})["html"][0]
        case "foresee":
            assert boss.get("/api/projects/site/effects")["counts"]["notes"] == len(NAMES) + 1
        case "rename":
            rename(boss, "site", "web")
            assert ada.read(f"projects/web/{NAMES[-1]}") == own
    assert not is_moving(site)
    assert listed(boss, dir="projects/site@deleted-2") == paths("projects/site@deleted-2/")
    assert boss.read(f"projects/site@deleted-2/{NAMES[-1]}") == last


def test_other_folders_do_not_wait(site, boss, reused):
    reused()
    boss.write("projects/site2/a.md", "x")
    assert (boss.read("projects/site2/a.md"), listed(boss, dir="recipes"), is_moving(site)) == ("x", [], True)


def test_a_cited_image_stays_with_its_project_in_mid_move(site, boss, visitor, reused):
    def cite(id, name):
        mission = boss.working(project=id)
        return boss.patch(mission, "ada", status="done", artifact=f"projects/{id}/{name}")

    def version(task):
        return boss.task(task["id"])["artifacts"][0]["image"]["version"]

    draw(boss, "projects/site/z.svg", "old")
    draw(boss, "projects/site/zz.svg", "only old")
    draw(boss, "projects/draft/z.svg", "new")
    tasks = [cite("site", "z.svg"), cite("draft", "z.svg"), cite("draft", "zz.svg")]
    before = list(map(version, tasks))
    reused()
    assert (list(map(version, tasks)), before[2], is_moving(site)) == (before, None, True)
    assert [shown(visitor, task, task["artifacts"][0]["url"]) for task in tasks] == ["old", "new", 404]


def test_a_room_that_closes_in_mid_move_keeps_its_minutes(site, boss, reused):
    room = open_room(boss, task_id=boss.create(project="draft")["id"], rounds=1)
    for id in ("site", "draft"):
        boss.write(f"projects/{id}/boardroom/{room}.md", f"of {id}")
    with sit(boss, register(boss, "ada", room=room)) as ada:
        ada.next("your_turn")
        reused()
        boss.ok("DELETE", f"/api/v1/rooms/{room}")
    minutes = boss.get(f"/api/v1/rooms/{room}")["room"]["minutes"]
    assert (minutes, is_moving(site)) == (f"projects/site/boardroom/{room}.md", True)
    assert boss.read(minutes).startswith("of draft\n# ")
    assert boss.read(f"projects/site@deleted-2/boardroom/{room}.md") == "of site"


@pytest.mark.parametrize(
    "late",
    ["projects/x.md/0001.md", "projects/x.md/0001.md/a.md", "projects/x.md", "projects/site/00.md"],
)
def test_a_file_that_is_written_while_the_move_is_checked_is_checked_too(site, boss, late):
    boss.project("site")
    fill(site, "projects/site/")
    if late.startswith("projects/site/"):
        boss.write("projects/x.md/00.md", "in the way")

    def one_round(checked):
        arguments = BOSS.writing(None) | {"from": "site", "to": "x.md", "checked": checked}
        with pytest.raises(Refusal) as refused:
            site.with_services(lambda services: services.get(Database).run(RENAME, arguments))
        return refused.value

    checked = one_round(None).details["checked"]
    boss.write(late, "late")
    assert one_round(checked).code == "path_taken"


def test_a_clash_at_the_last_file_refuses_the_whole_move(site, boss):
    boss.project("site")
    fill(site, "projects/site/")
    boss.write(f"projects/web/{NAMES[-1]}", "in the way")
    assert boss.refused("POST", "/api/projects/rename", {"from": "site", "to": "web"})[:2] == (409, "path_taken")
    assert listed(boss, dir="projects/site") == paths("projects/site/")


def test_the_sweeper_finishes_the_move_of_a_replica_that_was_killed(own_site):
    own_site.wipe()
    replica = own_site.replica()
    boss, ids = own_site.boss(replica), ["p0"]
    boss.project("p0")
    fill(own_site, "projects/p0/")

    def is_caught_moving(pool):
        ids.append(f"p{len(ids)}")
        renaming = pool.submit(rename, boss, *ids[-2:])
        while not (renaming.done() or is_moving(own_site)):
            pass
        replica.signal(signal.SIGSTOP)
        if is_moving(own_site):
            replica.kill()
            return True
        replica.signal(signal.SIGCONT)
        return not renaming.result()

    with ThreadPoolExecutor() as pool:
        until(lambda: is_caught_moving(pool))
    own_site.sweeper()
    until(lambda: not is_moving(own_site))
    boss = own_site.boss(own_site.replica())
    boss.sweep()
    assert listed(boss) == own_site.git("ls-files").split() == paths(f"projects/{ids[-1]}/")
    assert own_site.problems() == []


def test_an_export_in_mid_move_restores_whole(own_site, tmp_path):
    own_site.wipe()
    boss = own_site.boss(own_site.replica())
    boss.project("site")
    fill(own_site, "projects/site/")
    for _ in range(2):
        boss.write("journal.md", "x" * 100_000, mode="append")
    boss.ok("DELETE", "/api/projects/site")
    begin(own_site, CREATE, {"project": {"id": "site", "label": "site", "capacity": 1}} | lifetimes(Settings()))
    done(own_site.command("export", tmp_path / "export"))

    with Site(tmp_path / "copy") as copy:
        done(copy.command("import", tmp_path / "export"))
        assert contents(copy) == contents(own_site)
        boss = copy.boss(copy.replica())
        assert listed(boss, dir="projects") == paths("projects/site@deleted-2/")
        assert boss.read(f"projects/site@deleted-2/{NAMES[-1]}") == f"projects/site/{NAMES[-1]}"
        assert copy.problems() == []


def test_the_doctor_finds_a_file_that_a_move_has_passed_over(site, reused):
    reused()
    redis = site.redis.client
    redis.hset("{bureau}:brain", "moves", redis.hget("{bureau}:brain", "moves").replace("0399.md", "0500.md"))
    assert "has lost track of the move of projects/site/" in str(site.problems())
    site.wipe()
