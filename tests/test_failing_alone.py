"""One bad record, event or service stops nothing else."""

import re

import httpx2
import pytest

from tests.harness.processes import free_port
from tests.harness.site import Site
from tests.harness.waiting import until


@pytest.fixture
def troubled(tmp_path):
    """A site whose processes may log faults."""
    with Site(tmp_path) as site:
        yield site


def expires(boss, name="ada"):
    id = boss.working(name)
    boss.patch(id, name, lease_minutes=0.001)
    until(lambda: boss.task(id)["status"] == "queued")


def test_bad_records_hold_up_neither_the_good_ones_nor_the_sweeper(troubled):
    boss, redis = troubled.boss(troubled.replica()), troubled.redis.client
    boss.ok("PATCH", "/api/projects/general", {"capacity": 50})
    broken = [boss.working() for _ in range(12)]
    for number in range(1, 13):
        redis.hset(f"{{bureau}}:mission:{number}", "record", "{")
        redis.set(f"{{bureau}}:room:r-{number + 100}", "{")
        redis.zadd("{bureau}:rooms", {f"r-{number + 100}": 1, f"r-{number + 200}": 1})
        for key in ("leases", "rechecks", "message-times"):
            redis.zadd(f"{{bureau}}:{key}", {number: 1})
    sweeper = troubled.sweeper()

    expires(boss)
    assert boss.try_claim("ada") not in broken
    boss.write("a.md", "x")
    boss.sweep()
    until(lambda: not redis.zcount("{bureau}:rooms", 0, 1))
    assert redis.zcard("{bureau}:rooms") == 12
    until(lambda: boss.metric("bureau_bad_records_total") == 48)
    sweeper.until(lambda: "r-101 in {bureau}:rooms" in sweeper.output)
    assert "mission:1: cannot be read" in troubled.command("doctor").stdout


def test_a_service_that_keeps_failing_is_logged_once_counted_and_comes_back(troubled):
    boss, port = troubled.boss(troubled.replica()), free_port()
    troubled.redis.client.set("{bureau}:rooms", "not a sorted set")
    sweeper = troubled.sweeper(BUREAU_METRICS_PORT=port)

    def failures():
        metrics = httpx2.get(f"http://127.0.0.1:{port}", trust_env=False).text
        counts = re.findall(r'^bureau_service_failures_total{service="(\w+)"} (\d+)', metrics, re.MULTILINE)
        return {service: int(count) for service, count in counts if count != "0"}

    until(lambda: failures().get("rooms", 0) >= 2)
    expires(boss)
    assert (list(failures()), sweeper.output.count("rooms failed")) == (["rooms"], 1)

    troubled.redis.client.delete("{bureau}:rooms")
    troubled.redis.client.zadd("{bureau}:rooms", {"r-9": 1})
    until(lambda: not troubled.redis.client.exists("{bureau}:rooms"))


def test_nonsense_on_a_channel_silences_neither_watchers_nor_waiting_claims(troubled):
    boss, redis = troubled.boss(troubled.replica()), troubled.redis.client
    with boss.watch("types=task.created") as watch:
        redis.publish("{bureau}:events", "nonsense")
        assert boss.create()["id"] == watch.next()[1]["id"]
        assert boss.create()["id"] == watch.next()[1]["id"]
    assert boss.metric('bureau_service_failures_total{service="the events channel"}') == 1


@pytest.mark.parametrize("type", ["schedule.fired", "task.skipped", "task.updated", "message.posted"])
def test_an_event_that_is_unknown_or_makes_no_sense_is_passed_over(troubled, sink, type):
    boss = troubled.boss(troubled.replica())
    boss.ok("POST", "/api/pokes", {"url": sink.url, "events": ["task.*", "message.*"]})
    boss.create("before")
    with troubled.client(boss, boss.mint("walled", "general")) as walled:
        cursor = boss.get("/api/state")["last_event_id"]
        number, time = map(int, cursor.split("-"))
        troubled.redis.client.xadd("{bureau}:events", {"type": type, "data": "{}"}, f"{number + 1}-{time}")
        boss.create("after")
        for client in (boss, walled):
            assert [event["title"] for event in client.get("/api/state")["log"] if "title" in event] == [
                "before",
                "after",
            ]
            with client.watch(last_id=cursor) as watch:
                assert watch.next()[1]["title"] == "after"
    troubled.poker()
    until(lambda: len(sink.received) == 2)
