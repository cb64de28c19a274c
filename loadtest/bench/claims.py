"""Times claims on hubs whose data might slow them, in turns with an ordinary hub. Then expires many leases at once."""

from contextlib import ExitStack
from statistics import median
from typing import Any

from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, each, milliseconds
from tests.harness.processes import Process
from tests.harness.site import BOSS_TOKEN
from tests.harness.waiting import until


async def claim_ms(wire: Wire, rounds: int = 100) -> float:
    """The median time of a claim that finds a mission."""
    times = []
    for _ in range(rounds):
        id = (await wire.ok("POST", "/api/tasks", {"title": "x"}))["task"]["id"]
        times.append(await milliseconds(wire.ok("POST", "/api/tasks/claim", {"agent": "ada"})))
        await wire.ok("PATCH", f"/api/tasks/{id}", {"agent": "ada", "status": "done"})
    return median(times)


async def file(wire: Wire, **fields: Any) -> str:
    return str((await wire.ok("POST", "/api/tasks", {"title": "x", "priority": 1, **fields}))["task"]["id"])


async def hold(wire: Wire, agent: str, minutes: float = 120, **fields: Any) -> str:
    id = await file(wire, **fields)
    await wire.ok("POST", "/api/tasks/claim", {"agent": agent, "id": id, "lease_minutes": minutes})
    return id


async def full_projects(hub: Process) -> None:
    async def project(wire: Wire, number: int) -> None:
        await wire.ok("POST", "/api/projects", {"label": f"p{number}"})
        if number % 10:
            await hold(wire, "bob", project=f"p{number}")
            await file(wire, project=f"p{number}")

    await each(hub, 5000, project, BOSS_TOKEN)


async def reservations(hub: Process) -> None:
    async def reserve(wire: Wire, number: int) -> None:
        id = await hold(wire, f"other-{number % 100}")
        for status in ("blocked", "queued"):
            await wire.ok("PATCH", f"/api/tasks/{id}", {"status": status})

    await each(hub, 10_000, reserve, BOSS_TOKEN)


async def dependants(hub: Process) -> None:
    wire = await Wire.open(hub)
    gates = [await file(wire, not_before="2999-01-01") for _ in range(500)]
    await each(hub, 50_000, lambda wire, number: file(wire, depends_on=[gates[number % 500]]))


async def goals(hub: Process) -> None:
    await each(hub, 10_000, lambda wire, number: file(wire, title="goal: x"))


OBSTACLES = {
    "with 5,000 projects, 4,500 of them full": full_projects,
    "with 10,000 missions reserved for others": reservations,
    "past 50,000 missions that wait on 500 others": dependants,
    "past 10,000 goals": goals,
}


async def measure() -> Rows:
    with ExitStack() as stack:
        sites = {name: stack.enter_context(durable_site()) for name in ("ordinary", *OBSTACLES)}
        hubs = {name: site.replica() for name, site in sites.items()}
        for name, build in OBSTACLES.items():
            await build(hubs[name])
        wires = {name: await Wire.open(hub) for name, hub in hubs.items()}
        redis = sites["ordinary"].redis.client
        redis.config_resetstat()
        rounds = [{name: await claim_ms(wire) for name, wire in wires.items()} for _ in range(5)]
        yield "An ordinary claim", f"{median(each['ordinary'] for each in rounds):.2f} ms"
        for name in OBSTACLES:
            yield f"A claim {name}", f"{median(each[name] / each['ordinary'] for each in rounds):.2f} times that"

        usual = redis.info("commandstats")["cmdstat_evalsha"]["usec_per_call"]
        await each(hubs["ordinary"], 10_000, lambda wire, number: hold(wire, f"doomed-{number % 100}", 0.001))
        redis.config_set("slowlog-log-slower-than", round(usual), "slowlog-max-len", 10_000)
        redis.slowlog_reset()
        sites["ordinary"].sweeper()
        boss = sites["ordinary"].boss(hubs["ordinary"])
        until(lambda: not redis.exists("{bureau}:leases"))
        longest = max(entry["duration"] for entry in redis.slowlog_get(10_000) if "EVALSHA" in str(entry["command"]))
        requeued = boss.get("/api/tasks/counts")["counts"]["queued"]
        yield (
            "10,000 leases that expire together",
            f"{requeued:,} re-queued; the longest script took {longest / usual:.0f} times the usual {usual:.0f} µs",
        )
