"""Times the jobs that run in batches because they grow with the data, and the longest Redis script of each."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from loadtest.bench.claims import file, hold
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, each, milliseconds
from loadtest.bench.workload import prepare, seed
from tests.harness.site import BOSS_TOKEN, Site
from tests.harness.waiting import until

MANY = 10_000
MIGRATED = 1_000_000


@contextmanager
def timed(site: Site, figures: list[str]) -> Iterator[None]:
    """Append to `figures` how long the block took, and its longest Redis script."""
    redis = site.redis.client
    redis.config_set("slowlog-log-slower-than", 100, "slowlog-max-len", 100_000)
    redis.slowlog_reset()
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    longest = max(entry["duration"] for entry in redis.slowlog_get(100_000) if "EVAL" in str(entry["command"]))
    figures.append(f"{seconds:.1f} s; the longest script took {longest / 1000:.0f} ms")


async def measure() -> Rows:
    figures: list[str] = []
    with durable_site() as site:
        hub = site.replica()
        boss, wire = site.boss(hub), await Wire.open(hub)

        async def reserve(wire: Wire, number: int) -> None:
            id = await hold(wire, "gone")
            for change in ({"agent": "gone", "status": "blocked"}, {"status": "queued"}):
                await wire.ok("PATCH", f"/api/tasks/{id}", change)

        await each(hub, MANY, reserve, BOSS_TOKEN)
        with timed(site, figures):
            boss.ok("DELETE", "/api/agents/gone")
        yield f"Removing an agent with {MANY:,} reservations", figures[-1]

        goal = await file(wire)
        await each(hub, MANY, lambda wire, number: file(wire, parent=goal))
        with timed(site, figures):
            boss.patch(goal, status="discarded", cascade=True)
        yield f"Discarding a goal with {MANY:,} missions", figures[-1]

        async def counting() -> float:
            return min([await milliseconds(wire.ok("GET", "/api/tasks/counts")) for _ in range(200)])

        none = await counting()
        await each(hub, MANY, lambda wire, number: file(wire, title="goal: x"))
        assert boss.ok("GET", "/api/tasks/counts")["needs_boss"] == MANY
        yield f"Counting what needs the boss, with {MANY:,} stranded", f"{await counting() / none:.2f} times with none"

    with durable_site() as site:
        prepare(site.boss(hub := site.replica()))
        hub.stop()
        seed(site, MIGRATED)
        # An ordinary queued mission is stored alike in formats 1 and 2, so only the format's number has to change.
        site.redis.client.set("{bureau}:format", 1)
        boss = site.boss(site.replica())
        with timed(site, figures):
            until(lambda: boss.call("GET", "/ready").is_success, patience=600)
        yield f"Migrating {MIGRATED:,} queued missions from format 1", figures[-1]
