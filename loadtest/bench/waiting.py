import asyncio
import time
from statistics import median

from loadtest.bench.claims import claim_ms
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire
from tests.harness.waiting import until

WAITERS = 1000


async def measure() -> Rows:
    with durable_site() as site:
        replicas = site.replicas(2)
        bosses = [site.boss(replica) for replica in replicas]
        bosses[0].ok("PATCH", "/api/projects/general", {"capacity": 10_000})
        wire = await Wire.open(replicas[0])
        ordinary = await claim_ms(wire)

        wires = [await Wire.open(replicas[number % 2]) for number in range(WAITERS)]
        arrivals: asyncio.Queue[tuple[float, BaseException | None]] = asyncio.Queue()
        for number, waiter in enumerate(wires):
            reply = waiter.send("POST", "/api/tasks/claim", {"agent": f"w{number}", "wait": 60})
            reply.add_done_callback(lambda reply: arrivals.put_nowait((time.perf_counter(), reply.exception())))
        await asyncio.sleep(1)
        until(lambda: sum(boss.metric("bureau_waiting_claims") for boss in bosses) == WAITERS)
        before = site.redis.client.info()["total_commands_processed"]
        await asyncio.sleep(3)
        commands = site.redis.client.info()["total_commands_processed"] - before - 1
        yield f"Redis commands in 3 s while {WAITERS:,} claims wait on two replicas", f"{commands}"

        times = []
        for _ in range(200):
            start = time.perf_counter()
            await wire.ok("POST", "/api/tasks", {"title": "x"})
            times.append(((await arrivals.get())[0] - start) * 1000)
        yield (
            "From sending a new mission to a waiter having it",
            f"{median(times):.1f} ms; {median(times) / ordinary:.1f} times an ordinary claim",
        )
        for waiter in wires:
            waiter.transport.close()
