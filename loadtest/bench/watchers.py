import asyncio
import time
from statistics import quantiles
from typing import Self

from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, crowd, each, milliseconds
from loadtest.bench.workload import resident_mb
from tests.harness.processes import Process

AGENTS = 10_000
BEAT_S = 30
SECONDS = 60
MISSIONS_A_SECOND = 10


class Watcher(Wire):
    def __init__(self, token: str) -> None:
        super().__init__(token)
        self.text = bytearray()
        self.opened = asyncio.Event()

    def on_body(self, chunk: bytes) -> None:
        self.text += chunk
        self.opened.set()

    @classmethod
    async def start(cls, server: Process, types: str) -> Self:
        watcher = await cls.open(server)
        watcher.send("GET", f"/api/events?types={types}").cancel()
        await watcher.opened.wait()
        return watcher


async def measure() -> Rows:
    with durable_site() as site:
        hub = site.replica()
        watchers = [await Watcher.start(hub, "task.*")]
        before = resident_mb(hub)
        watchers += [await Watcher.start(hub, "task.*") for _ in range(1000)]
        await each(hub, 100, lambda wire, number: wire.ok("POST", "/api/tasks", {"title": "x"}))
        yield "1,000 watchers on one replica", f"{(resident_mb(hub) - before) * 1024 / 1000:.0f} KB each"
        for watcher in watchers:
            watcher.transport.close()

    with durable_site() as site:
        site.sweeper()
        balancer = site.balancer(site.replicas(2))
        await each(
            balancer, AGENTS, lambda wire, number: wire.ok("POST", "/api/agents/register", {"name": f"a{number}"})
        )
        watchers = [await Watcher.start(balancer, "*" if number < 10 else "task.*") for number in range(200)]
        times, start, callers, beats = [], time.perf_counter(), 100, AGENTS * SECONDS // BEAT_S
        every = round(AGENTS / BEAT_S / MISSIONS_A_SECOND)

        async def beat(wire: Wire, caller: int) -> None:
            for number in range(caller, beats, callers):
                await asyncio.sleep(start + number * BEAT_S / AGENTS - time.perf_counter())
                times.append(
                    await milliseconds(wire.ok("POST", "/api/agents/heartbeat", {"name": f"a{number % AGENTS}"}))
                )
                if number % every == 0:
                    await wire.ok("POST", "/api/tasks", {"title": "x"})

        await crowd(balancer, beat, callers)
        await asyncio.sleep(1)
        missed = sum(len(range(0, beats, every)) - watcher.text.count(b"event: task.created") for watcher in watchers)
        missed += sum(beats - watcher.text.count(b"event: agent.heartbeat") for watcher in watchers[:10])
        for watcher in watchers:
            watcher.transport.close()
        yield (
            "10,000 agents that beat every 30 s, 10 missions a second and 200 watchers (10 taking heartbeats), "
            "for a minute through nginx",
            f"no error; {missed} events missed; p99 {quantiles(times, n=100)[98]:.1f} ms",
        )
