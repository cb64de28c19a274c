"""The history database is away, is the wrong one, or has another past than Redis."""

import json
from contextlib import suppress

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hub.backup.export import Export
from hub.base.errors import CannotStart, HistoryUnavailable
from hub.base.settings import Settings
from hub.history.carrying import Carrier
from hub.history.copier import Copier
from hub.missions import whole
from hub.sql import engines, tables
from hub.sql.connection import Sql
from hub.storage.database import Database
from tests.harness.history import HistorySite, SqliteFiles
from tests.harness.postgres import Postgres
from tests.harness.waiting import until
from tests.test_archiving import closed, varied
from tests.test_backup import done
from tests.test_evidence import rename

NEED_HISTORY = ("/api/tasks/t-1", "/api/tasks", "/api/tasks?q=x", "/api/audit?format=csv", "/api/insights")


class Death(Exception):
    pass


def refusals(client):
    return {(reply.status_code, reply.json().get("code")) for reply in (client.call("GET", p) for p in NEED_HISTORY)}


def state(boss):
    return boss.get("/api/hub/history")["state"]


def actions(boss, **query):
    return [entry["action"] for entry in boss.get("/api/audit", **query)["entries"]]


def test_while_the_database_is_away_the_queue_goes_on_and_the_copy_then_catches_up(tmp_path):
    with Postgres(tmp_path / "postgres") as postgres, HistorySite(tmp_path, postgres.ready().url) as past:
        boss = past.chief
        old = closed(boss)
        for _ in range(2):
            past.sweeper(BUREAU_ARCHIVE_AFTER_DAYS=0)
        until(lambda: not past.in_redis())
        for fail, recover in ((postgres.kill, postgres.start), (postgres.freeze, postgres.thaw)):
            fail()
            assert refusals(boss) == {(503, "history_unavailable")}
            id = boss.working(title=fail.__name__, depends_on=[old])
            assert (boss.ids(status="claimed"), boss.get("/ready")["ok"], state(boss)) == ([id], True, "away")
            boss.patch(id, "ada", status="done")
            assert (boss.task(id)["status"], boss.get("/api/tasks/counts")["counts"]["done"]) == ("done", int(id[2:]))
            assert (boss.metric("bureau_history_up"), past.in_redis()) == (0, [id])
            recover()
            until(lambda: not past.in_redis() and state(boss) == "ok")
            assert boss.ids(q=fail.__name__) == [id]

        postgres.stop()
        past.back_up_redis()
        refused = boss.call("POST", "/api/tasks", {"title": "x"})
        assert (refused.status_code, "its id is new" in refused.text) == (503, True)
        assert "database is away" in past.command("export", tmp_path / "export").stderr
        postgres.start()
        until(lambda: boss.call("POST", "/api/tasks", {"title": "x"}).status_code == 200)
        assert (past.problems(), "Traceback" in past.output) == ([], False)


@pytest.mark.parametrize("step", ["history/read", "history/seal", "commit"])
def test_a_copy_that_dies_at_any_step_is_repeated_and_counts_once(past, step, monkeypatch):
    boss = past.chief
    id = closed(boss)
    past.copy()
    boss.patch(id, status="queued", title="Renamed")
    boss.project("site")

    async def die(services):
        run = services.get(Database).run_raw

        async def and_then(script, *arguments):
            reply = await run(script, *arguments)
            if script.name == step:
                raise Death
            return reply

        monkeypatch.setattr(services.get(Database), "run_raw", and_then)
        with suppress(Death):
            await services.get(Copier).single_pass()

    past.with_services(die)
    boss.patch(boss.claim("ada", id)["id"], "ada", status="done", note="again")
    before = boss.task(id)
    past.archive()
    assert (past.in_redis(), boss.task(id), actions(boss)) == ([], before, ["created", "reopened", "edited"])
    assert (boss.get("/api/insights")["total"]["done"], past.problems()) == (2, [])


def test_a_hub_that_already_has_missions_is_filled_and_says_so_meanwhile(past):
    url = past.url
    past.use("")
    boss = past.chief
    old, gone = closed(boss, "Old invoices"), boss.working()
    boss.patch(gone, status="discarded")
    past.use(url)
    boss.ok("DELETE", f"/api/tasks/{gone}")
    assert (state(boss), boss.get("/api/tasks", q="invoice")["incomplete"]) == ("filling", True)
    past.archive()
    assert (state(boss), boss.ids(q="invoice"), past.in_redis()) == ("ok", [old], [])
    assert (actions(boss), past.problems()) == (["deleted", "discarded"], [])

    past.use("")
    assert (refusals(boss), state(boss)) == ({(409, "no_database")}, "mismatch")
    assert "missions have left Redis" in past.command("start-over").stderr


def test_a_database_that_is_empty_older_or_another_hubs_is_reported_and_never_served(past, databases):
    boss, right = past.chief, past.url
    kept, unfinished = closed(boss), boss.working("bob")
    past.archive()
    older = databases.clone(right)
    boss.patch(unfinished, "bob", status="failed")
    closed(boss)
    past.archive()
    with HistorySite(past.folder / "other", databases.new_database()) as other:
        closed(other.chief, "Another hub's")
        other.archive()

    for url, says in ((databases.new_database(), "is empty"), (other.url, "another hub's"), (older, "is older")):
        past.use(url)
        assert (refusals(boss), state(boss)) == ({(503, "history_unavailable")}, "mismatch")
        assert says in boss.call("PATCH", f"/api/tasks/{kept}", {"note": "x"}).text
        assert says in past.problems()[0]
        with pytest.raises(HistoryUnavailable, match=says):
            past.copy()
        if url == other.url:
            assert "another hub's" in past.command("start-over").stderr
    past.use(right)
    assert (len(boss.ids()), boss.call("POST", "/api/hub/start-over").json()["code"]) == (3, "nothing_lost")

    past.use(older)
    assert "goes on without" in done(past.command("start-over"))
    past.archive()
    assert [(task["id"], task["status"]) for task in boss.get("/api/tasks")["tasks"]] == [
        (kept, "done"),
        (unfinished, "failed"),
    ]
    assert (boss.get("/api/tasks/counts")["counts"]["done"], boss.create()["id"]) == (1, "t-4")
    assert (actions(boss, kind="history"), past.problems()) == (["started_over"], [])


def test_a_database_that_has_lost_only_what_redis_still_has_is_filled_again(past, databases):
    boss = past.chief
    archived, deleted = closed(boss), boss.working(title="secret")
    past.archive()
    older = databases.clone(past.url)
    boss.patch(deleted, status="discarded")
    boss.ok("DELETE", f"/api/tasks/{deleted}")
    later = closed(boss, "later")
    past.copy()
    past.use(older)
    past.copy()
    assert (boss.ids(), boss.ids(q="later"), boss.ids(q="secret")) == ([archived, later], [later], [])
    assert (actions(boss, kind="history"), past.problems()) == (["database_was_behind"], [])


def test_a_redis_that_went_back_gives_no_id_again_and_takes_back_what_it_lost(past):
    boss = past.chief
    noted, deleted, live = closed(boss), closed(boss), boss.working(title="first title")
    past.archive()
    restore = past.back_up_redis()
    boss.project("lost")
    boss.patch(noted, note="after the backup")
    boss.ok("DELETE", f"/api/tasks/{deleted}")
    boss.patch(live, title="second title", note="taken back", status="blocked")
    goal = boss.create("goal: lost", project="lost")["id"]
    lost = [goal, closed(boss, project="lost", parent=goal), boss.working("bob", project="lost")]
    past.archive()

    restore()
    assert (state(boss), "Redis is behind" in boss.call("GET", "/api/tasks?q=lost").text) == ("mismatch", True)
    assert boss.create("new")["id"] == "t-7"
    boss.project("other")
    boss.patch(live, note="another line")
    past.archive()
    assert (boss.ids(), boss.ids(project="lost"), boss.ids(project="other")) == ([noted, live, *lost, "t-7"], lost, [])
    rolled_back, _ = boss.get("/api/audit", kind="history")["entries"]
    assert [rolled_back[name] for name in ("action", "subject", "from", "to")] == [
        "rolled_back",
        live,
        "blocked",
        "claimed",
    ]
    assert boss.task(noted)["log"][-1]["note"] == "after the backup"
    assert [boss.ids(q=words) for words in ("first another", "second", "taken")] == [[live], [], []]
    assert (boss.patch(lost[2], "bob", status="done")["status"], boss.task(goal)["children"]["done"]) == ("done", 1)
    past.copy()
    assert (boss.get("/api/insights")["total"]["done"], past.problems()) == (3, [])


def test_a_hub_that_lost_all_of_redis_takes_its_missions_and_projects_back_when_told_to(past):
    boss = past.chief
    for id in ("site", "gone", "taken"):
        boss.project(id, capacity=3)
        closed(boss, project=id)
    past.archive()
    rename(boss, "site", "shop")
    boss.ok("DELETE", "/api/projects/gone")
    boss.create("open", depends_on=["t-1"], project="shop")
    past.archive()
    before = [boss.get(f"/api/{path}", project="shop") for path in ("tasks", "audit")]
    past.hub.stop()
    past.redis.client.flushall()
    past.use(past.url)
    boss.project("taken")
    assert (boss.create()["id"], state(boss)) == ("t-5", "mismatch")
    assert "start-over" in boss.call("GET", "/api/audit").text
    assert "takes the missions back" in done(past.command("start-over"))
    past.archive()
    assert [boss.get(f"/api/{path}", project="shop") for path in ("tasks", "audit")] == before
    projects = [(each["id"], each["capacity"], each["tasks"]) for each in boss.get("/api/projects")["projects"]]
    assert projects == [("general", 1, 1), ("shop", 3, 2), ("taken", 1, 0), ("taken-recovered-4", 3, 1)]
    assert (boss.task("t-2")["project_deleted"], past.problems()) == (True, [])


def test_a_new_hub_files_without_its_database_and_says_so_if_their_ids_then_clash(tmp_path):
    with HistorySite(tmp_path, SqliteFiles(tmp_path).new_database()) as past:
        url, _ = past.url, [closed(past.chief) for _ in range(3)]
        past.archive()
        past.hub.stop()
        past.redis.client.flushall()
        past.use(f"sqlite:///{tmp_path}/no/such/folder.db")
        assert past.chief.create()["id"] == "t-1"
        past.use(url)
        past.sweeper()
        until(
            lambda: "nothing is copied" in past.output and past.redis.client.hget("{bureau}:counters", "mission") == "3"
        )
        assert (past.chief.create()["id"], "empty Redis" in past.command("start-over").stderr) == ("t-4", True)


def test_a_hub_can_give_up_a_database_that_has_no_archived_mission(tmp_path):
    with HistorySite(tmp_path, "") as past:
        boss, url = past.chief, SqliteFiles(tmp_path).new_database()
        done(past.command("doctor", BUREAU_DATABASE_URL=url))
        assert state(boss) == "none"
        past.use(url)
        boss.ok("DELETE", f"/api/tasks/{closed(boss)}")
        past.use("")
        assert "BUREAU_DATABASE_URL is not set" in past.command("export", tmp_path / "export").stderr
        done(past.command("start-over"))
        assert (state(boss), past.redis.client.keys("{bureau}:log:*"), past.problems()) == ("none", [], [])


def test_an_export_is_whole_although_a_mission_leaves_while_it_is_read(tmp_path, monkeypatch):
    with HistorySite(tmp_path, SqliteFiles(tmp_path).new_database()) as past:
        id = past.chief.working()
        for _ in range(4):
            past.chief.patch(id, note="x" * 200_000)
        past.chief.patch(id, status="done")
        past.copy()
        read_on = whole.batches

        def once_it_has_left(*arguments):
            monkeypatch.undo()
            past.archive()
            return read_on(*arguments)

        monkeypatch.setattr(whole, "batches", once_it_has_left)
        needs = (Database, Carrier, Settings)
        past.with_services(lambda services: Export(*map(services.get, needs), tmp_path / "export").run())
        assert (len(json.loads((tmp_path / "export/missions.jsonl").read_text())["log"]), past.in_redis()) == (6, [])


def test_a_retry_is_answered_although_its_mission_has_left_a_full_redis(tmp_path):
    with HistorySite(tmp_path, SqliteFiles(tmp_path).new_database()) as past:
        finish = ("PATCH", f"/api/tasks/{past.agents.working()}", {"agent": "ada", "status": "done"})
        first = past.agents.ok(*finish, key="k")
        past.archive()
        past.redis.client.set("ballast", "x" * 50_000_000)
        past.redis.client.bgrewriteaof()
        until(lambda: not past.redis.client.info()["aof_rewrite_in_progress"])
        used = past.chief.get("/api/hub/memory")["used_bytes"]
        past.redis.client.config_set("maxmemory", round(used / 0.94))
        assert (past.chief.get("/api/hub/memory")["state"], past.agents.ok(*finish, key="k")) == ("full", first)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:S3CRET/x@db/name",
        "postgres://me:S3CRET@db:54x2/name",
        "postgres://db/name?sslmode",
        "mysql://db",
    ],
)
def test_an_address_that_cannot_be_read_is_refused_without_being_shown(url):
    with pytest.raises(CannotStart, match="BUREAU_DATABASE_URL") as refusal:
        engines.check(url)
    assert "S3CRET" not in str(refusal.value)
    for usable in (
        "postgres:///name?host=/run/postgresql",
        "postgresql://me:a%2Fb@[::1]:5432,db/x?sslmode=require",
        "sqlite:////a?b/h.db",
    ):
        engines.check(usable)


def test_the_doctor_compares_both_stores_and_mends_what_it_can(past, databases):
    boss = past.chief
    ids = [closed(boss) for _ in range(2)]
    past.archive()
    ids += [closed(boss) for _ in range(3)]
    past.copy()
    databases.sql("DELETE FROM bureau_missions WHERE number = 1", past.url)
    databases.sql("DELETE FROM bureau_entries WHERE number = 3 AND list = 'log'", past.url)
    past.redis.client.zrem("{bureau}:leaving", 4)
    past.redis.client.delete("{bureau}:mission:5", "{bureau}:log:5")
    past.redis.client.hset("{bureau}:archived-counts", "by-status:done:boss", 7)
    lost = "t-1: has left Redis, and is not in the history database"
    assert [each for each in past.problems() if each.startswith(("t-", "archived"))] == [
        lost,
        "t-3: lacks some of its rows in the history database",
        "t-4: is closed, and would never leave Redis",
        "t-5: is in the history database, and Redis does not know it",
        "archived-counts: by-status:done:boss counts 7 archived missions, and has 2",
    ]
    assert "bureau doctor" in boss.call("GET", "/api/tasks/t-1").text
    assert past.command("doctor", "--repair").stdout.endswith(f"{lost}\n1 problem(s) found.\n")
    assert boss.task("t-5")["status"] == "done"
    done(past.command("start-over"))
    past.archive()
    assert (boss.ids(), past.problems()) == (ids[1:], [])


def test_a_damaged_mission_holds_up_no_other(past):
    boss = past.chief
    first, second, third = (closed(boss) for _ in range(3))
    past.redis.client.hset("{bureau}:mission:1", "record", "{")
    past.redis.client.rpush("{bureau}:log:2", "[]")
    past.archive()
    assert (past.in_redis(), boss.task(third)["status"], state(boss)) == ([first, second], "done", "ok")


def test_an_export_carries_both_stores_from_sqlite_to_postgresql_and_back(tmp_path, postgres):
    def answers(site):
        return [site.chief.get(f"/api/{path}") for path in ("tasks", "audit", "insights", "tasks/counts", "projects")]

    with HistorySite(tmp_path, SqliteFiles(tmp_path).new_database()) as first:
        varied(first)
        first.chief.ok("DELETE", "/api/tasks/t-4")
        first.archive()
        closed(first.chief, "Not copied yet")
        done(first.command("export", tmp_path / "one"))
        first.archive()
        with HistorySite(tmp_path / "second", postgres.new_database()) as second:
            done(second.command("import", tmp_path / "one", BUREAU_ARCHIVE_AFTER_DAYS=0))
            second.archive()
            assert (answers(second), second.in_redis()) == (answers(first), first.in_redis())
            done(second.command("export", tmp_path / "two"))
        for name in ("missions.jsonl", "audit.jsonl"):
            assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()

        latest = first.chief.create()["id"]
        first.copy()
        first.hub.stop()
        first.redis.client.flushall()
        assert "database is not empty" in first.command("import", tmp_path / "two").stderr
        done(first.command("import", tmp_path / "two", "--replace"))
        first.use(first.url)
        assert latest not in [*first.chief.ids(), first.chief.create()["id"]]


def test_the_tables_are_what_the_migrations_make(past):
    async def differences(services):
        async with services.get(Sql).writing() as (connection, _):
            options = {"include_name": lambda name, *_: not (name or "").startswith(("bureau_words", "bureau_version"))}
            return await connection.run_sync(
                lambda each: compare_metadata(MigrationContext.configure(each, opts=options), tables.metadata)
            )

    assert past.with_services(differences) == []
