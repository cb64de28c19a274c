import asyncio
import os
import re
import time

import orjson
from redis import Redis

from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, rate
from loadtest.bench.workload import cycle, prepare, resident_mb, seed

CLOSED = 100_000
SOAK_S = int(os.environ.get("SOAK_S") or 600)


def without_events(redis: Redis) -> int:
    redis.xtrim("{bureau}:events", 1, approximate=False)
    return int(redis.info()["used_memory"] - redis.info()["mem_aof_buffer"])


async def measure() -> Rows:
    with durable_site() as site:
        prepare(boss := site.boss(hub := site.replica()))
        before = without_events(site.redis.client)
        seed(site, CLOSED, closed=True)
        each = (without_events(site.redis.client) - before) / CLOSED
        yield (
            "Redis memory for a closed mission",
            f"{each:,.0f} bytes; its compact JSON is {len(orjson.dumps(boss.task('t-9'))):,}",
        )

        site.sweeper()
        wire, start, sizes = await Wire.open(hub), time.perf_counter(), [resident_mb(hub)]
        listing = wire.send("GET", "/api/tasks")
        while not listing.done():
            await asyncio.sleep(0.05)
            sizes.append(resident_mb(hub))
        yield (
            f"A replica that streams all {CLOSED:,} in {time.perf_counter() - start:.0f} s",
            f"{sizes[0]:.0f} MB before, {max(sizes):.0f} MB at most",
        )

        sizes = []
        for _ in range(10):
            await rate(hub, cycle, SOAK_S / 10)
            sizes.append(resident_mb(hub))
        yield (
            f"A replica at full load for {SOAK_S / 60:g} minutes",
            f"{sizes[0]:.0f} MB after the first tenth, {sizes[-1]:.0f} MB at the end",
        )
        boss.http.post(boss.get("/api/mcp")["url"], json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        yield "The same once it has served MCP", f"{resident_mb(hub):.0f} MB"

        total, start = sum(boss.get("/api/tasks/counts")["counts"].values()), time.perf_counter()
        exporting = asyncio.create_task(asyncio.to_thread(site.command, "export", site.folder / "export"))
        while not exporting.done():
            await rate(hub, cycle, 1)
        waited = re.findall(r"waited (\d+) ms", exporting.result().stdout)[0]
        yield (
            f"An export of {total:,} missions under that load",
            f"{time.perf_counter() - start:.0f} s; writes waited {waited} ms",
        )
