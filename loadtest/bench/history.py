"""The history database on both engines: what the copy costs, and reads after a million closed missions."""

import asyncio
import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from hub.base.times import DAY, iso
from loadtest.bench import past
from loadtest.bench.memory import without_events
from loadtest.bench.past import WORDS
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.workload import cycles, prepare
from tests.harness.client import Client
from tests.harness.history import SqliteFiles
from tests.harness.postgres import Postgres
from tests.harness.waiting import until

CLOSED = int(os.environ.get("CLOSED") or 1_000_000)
ROUNDS = 5
SECONDS = 5
# PostgreSQL's own defaults, in place of the tests' cheap ones.
AS_SHIPPED = ("--fsync=on", "--shared_buffers=128MB")


def reads() -> dict[str, list[str]]:
    """Queries by kind. Each kind has the worst cases that its indexes have."""
    day = iso(time.time_ns() // 10**6 - 200 * DAY)[:10]
    filters = ["status=failed", "project=p7", "assignee=agent-3", "created_by=human", "parent=t-501", "gate=critic"]
    filters += [f"since={day}", f"until={day}", "left_for_later=1", "project=p7&status=failed&assignee=agent-3"]
    filters += ["created_by=lead&assignee=nobody", "status=done,failed&project=p7"]
    words = ["mission", WORDS[0], WORDS[100], WORDS[-1], f"{WORDS[20]} {WORDS[300]}", "needle", "ancient", "absent"]
    words += ["odd even", " ".join(WORDS[:8])]
    return {
        "An archived mission by id": ["/api/tasks/t-501"],
        "The first 50 of a list": [
            f"/api/tasks?limit=50&order={order}&{filter}" for filter in ("", *filters) for order in ("oldest", "newest")
        ],
        "A search": [f"/api/tasks?q={each}" for each in words],
        "A search with a filter": [
            f"/api/tasks?q={each}&{filter}" for each in ("mission", "odd") for filter in filters
        ],
        "A page of the audit": [
            f"/api/audit?{each}" for each in ("", "project=p7", "actor=nobody", f"until={day}", "kind=stop")
        ],
        "A month's insights": [f"/api/insights?until={day}"],
    }


def milliseconds(boss: Client, path: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        boss.call("GET", path).raise_for_status()
        times.append(time.perf_counter() - start)
    return median(times) * 1000


def after_a_million(url: str) -> Iterator[tuple[str, str]]:
    with durable_site(BUREAU_DATABASE_URL=url) as site:
        prepare(boss := site.boss(site.replica()))
        before = without_events(site.redis.client)
        yield f"Copying {CLOSED:,} closed missions and letting them leave", f"{past.fill(site, CLOSED):,.0f} a second"
        yield "Redis memory for each", f"{(without_events(site.redis.client) - before) / CLOSED:.0f} bytes"
        for _ in range(50):
            boss.create(body="x" * 500)
        live = milliseconds(boss, "/api/tasks?status=queued&limit=50")
        yield "The first 50 of a list of live missions", f"{live:.0f} ms"
        for what, paths in reads().items():
            times = {path: milliseconds(boss, path) for path in paths}
            slowest = max(times, key=times.__getitem__)
            spread = f"; the slowest of {len(paths)}, `{slowest.partition('?')[2]}`, {times[slowest]:.0f} ms"
            yield what, f"{median(times.values()):.0f} ms{spread * (len(paths) > 1)}"


async def under_load(urls: dict[str, str]) -> Rows:
    """The hubs take turns. A hub's sweeper is stopped while its rate is taken, to set the copy's own CPU time aside."""
    with ExitStack() as stack:
        hubs = {}
        for name, url in ({"none": ""} | urls).items():
            site = stack.enter_context(durable_site(BUREAU_DATABASE_URL=url))
            prepare(boss := site.boss(hub := site.replica()))
            hubs[name] = site, hub, boss, site.sweeper()

        aside, along, lags = ({name: list[float]() for name in hubs} for _ in range(3))
        for _ in range(ROUNDS + 1):
            for name, (site, hub, boss, sweeper) in hubs.items():
                sweeper.signal(signal.SIGSTOP)
                aside[name].append((await cycles(hub, site.redis, SECONDS))[0])
                sweeper.signal(signal.SIGCONT)
                until(lambda boss=boss: not boss.get("/api/hub/history")["waiting"])
                running = asyncio.create_task(cycles(hub, site.redis, SECONDS))
                while not running.done():
                    lags[name].append((await asyncio.to_thread(boss.get, "/api/hub/history"))["lag_ms"])
                    await asyncio.wait([running], timeout=0.2)
                along[name].append(running.result()[0])
                until(lambda boss=boss: not boss.get("/api/hub/history")["waiting"])

    def ratio(rates: dict[str, list[float]], name: str) -> float:
        return median(own / plain for own, plain in zip(rates[name][1:], rates["none"][1:], strict=True))

    yield "Cycles a second with no database", f"{median(along['none'][1:]):,.0f}"
    for name in urls:
        yield (
            f"{name}: cycles against those",
            f"{ratio(aside, name):.2f} with the copy's CPU time aside; {ratio(along, name):.2f} sharing the cores",
        )
        yield f"{name}: the copy's lag at that load", f"{median(lags[name]):.0f} ms; at most {max(lags[name]):,.0f}"


async def measure() -> Rows:
    with (
        TemporaryDirectory(prefix="bureau-bench-") as folder,
        Postgres(Path(folder) / "postgres", *AS_SHIPPED) as postgres,
    ):
        engines = {"SQLite": SqliteFiles(folder), "PostgreSQL": postgres.ready()}
        async for row in under_load({name: engine.new_database() for name, engine in engines.items()}):
            yield row
        for name, engine in engines.items():
            for what, figure in after_a_million(engine.new_database()):
                yield f"{name}: {what[0].lower()}{what[1:]}", figure
