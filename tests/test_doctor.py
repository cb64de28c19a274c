import pytest

from tests.harness.debater import open_room
from tests.harness.processes import bureau_command
from tests.harness.stock import contents, stock
from tests.test_backup import done


@pytest.fixture
def stocked(site, boss):
    """One of everything. The site is emptied afterwards, since the test breaks it."""
    boss.create()
    boss.working()
    boss.patch(boss.working(), status="blocked", items=[{"title": "x"}])
    boss.ok("POST", "/api/messages", {"body": "x", "to": "ada"})
    boss.write("a.md", "x")
    assert site.problems() == []
    yield site
    site.wipe()


@pytest.mark.parametrize(
    ("damage", "report"),
    [
        ("ZREM queue:1: 1", "mission:1: is missing from"),
        ("ZADD queue:1: 5 2", "queue:1:: holds t-2, which does not belong here"),
        ("ZADD leases 5 2", "mission:2: is missing from, or misplaced in"),
        ("ZADD ready 5 1", "wrongly offered"),
        ("DEL heads:", "has the wrong head"),
        ("DEL slots:1", "mission:2: is missing from"),
        ("DEL mission:2", "leases: holds t-2"),
        ("DEL links", "cannot be found by its answer link"),
        ("HSET views abc 1", "holds a token that t-1 does not have"),
        ("HSET mission:1 record {", "mission:1: cannot be read"),
        ("DEL items:3", "another number of items"),
        ("HSET counters mission 1", "its id would be reused"),
        ("ZREM roster ada", "agent:ada: is missing from the roster"),
        ("HDEL project-keys general", "general is missing"),
        ("DEL message-box:ada", "m-1 is missing from"),
        ("XADD events 99-1 type x data {}", "events: has a gap"),
        ("DEL brain-file:a.md", "a.md lacks its content"),
        ("DEL brain-pending", "starts with an entry that is not counted"),
        ("SET stray 1", "stray: is not a key that Bureau keeps"),
    ],
)
def test_damage_is_found(stocked, damage, report):
    command, key, *arguments = damage.split()
    stocked.redis.client.execute_command(command, "{bureau}:" + key, *arguments)
    assert report in "\n".join(stocked.problems())


INDEXES = {
    *("queue", "heads", "ready", "slots", "leases", "views", "links", "dependants", "delays", "left-for-later"),
    *("by-status", "by-project", "by-assignee", "by-reservation", "by-parent", "message-times", "message-box"),
    *("project-keys", "project-ids", "token-digests", "token-owners", "brain-paths", "room-openers"),
    *("brain-spellings", "renamed-projects", "closed-rooms-by-mission"),
}


def test_repair_rebuilds_every_index_from_the_records(own_site):
    own_site.redis.client.config_set("appendonly", "no")
    boss = stock(own_site)
    before, redis = contents(own_site), own_site.redis.client
    lost = [key for key in before if key.partition(":")[0] in INDEXES]
    assert {key.partition(":")[0] for key in lost} == INDEXES
    redis.delete(*(f"{{bureau}}:{key}" for key in lost))
    redis.zadd("{bureau}:lapses", {"1": 2**50})
    redis.zadd("{bureau}:queue:1:ghost", {"999": 1})
    redis.hset("{bureau}:links", "stray", 1)
    redis.zadd("{bureau}:ready", {"999": 1})
    redis.zadd("{bureau}:brain-paths", {"stray.md": 0})
    redis.hset("{bureau}:token-owners", "nobody", 1)
    for key in ("goals", "token-digests"):
        redis.set(f"{{bureau}}:{key}", "of another type")

    said = done(own_site.command("doctor", "--repair"))
    assert ("Mended: " in said, said.endswith("No problems found.\n")) == (True, True)
    assert contents(own_site) == before
    assert done(own_site.command("doctor", "--repair")) == "No problems found.\n"
    assert boss.claim("ada")["status"] == "claimed"


def test_repair_raises_a_counter_and_leaves_a_damaged_record_alone(stocked, boss):
    stocked.redis.client.hset("{bureau}:counters", "mission", 1)
    stocked.redis.client.hset("{bureau}:mission:3", "record", "{")
    run = bureau_command("doctor", "--repair", **stocked.settings)
    assert (run.returncode, "mission:3: cannot be read" in run.stdout) == (1, True)
    assert (stocked.redis.client.hget("{bureau}:mission:3", "record"), boss.create()["id"]) == ("{", "t-4")


def test_after_a_repair_of_lost_counters_no_id_is_given_again(stocked, boss):
    boss.mint("ada")
    open_room(boss)
    boss.project("site")
    before = stocked.redis.client.hgetall("{bureau}:counters")
    stocked.redis.client.delete("{bureau}:counters")
    done(bureau_command("doctor", "--repair", **stocked.settings))
    after = stocked.redis.client.hgetall("{bureau}:counters")
    kinds = ("mission", "message", "project", "token", "room", "agent")
    assert [after[kind] for kind in kinds] == [before[kind] for kind in kinds]


def test_a_damaged_record_keeps_no_other_from_being_repaired(stocked, boss):
    redis, child = stocked.redis.client, boss.create(parent="t-1")["id"]
    boss.ok("POST", "/api/messages", {"body": "x", "to": "ada"})
    redis.hset("{bureau}:mission:1", "record", "{")
    redis.hset("{bureau}:messages", "1", "{")
    redis.delete("{bureau}:queue:1:", "{bureau}:heads:", "{bureau}:ready", "{bureau}:message-box:ada")
    said = bureau_command("doctor", "--repair", **stocked.settings).stdout
    assert ("messages: 1 cannot be read: hub/messages/lua/keys.lua:" in said, "user_script" in said) == (True, False)
    assert (redis.zrange("{bureau}:message-box:ada", 0, -1), redis.zrange("{bureau}:queue:1:", 0, -1)) == (
        ["2"],
        [child[2:]],
    )


def test_the_command_reports_and_fails(stocked):
    assert bureau_command("doctor", **stocked.settings).returncode == 0
    stocked.redis.client.delete("{bureau}:leases")
    run = bureau_command("doctor", **stocked.settings)
    assert (run.returncode, run.stdout.splitlines()[-1]) == (1, "1 problem(s) found.")


def test_the_command_does_not_call_a_missing_hub_healthy(tmp_path):
    run = bureau_command("doctor", cwd=tmp_path)
    assert (run.returncode, "BUREAU_DATA_DIR" in run.stderr, list(tmp_path.iterdir())) == (1, True, [])
