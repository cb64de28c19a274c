import asyncio
import time
from statistics import median, quantiles

import orjson
from websockets.asyncio.client import connect

from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire
from tests.harness.processes import Process

ROOMS = 100


async def debate(replica: Process, key: str, echoes: list[float]) -> int:
    async with connect(f"ws://127.0.0.1:{replica.port}/ws/agent?key={key}", proxy=None, open_timeout=60) as socket:
        spoke = None
        async for text in socket:
            kind = (frame := orjson.loads(text))["type"]
            if kind == "your_turn":
                spoke = time.perf_counter()
                await socket.send(orjson.dumps({"type": "respond", "message": "A point that is worth making. " * 8}))
            elif kind == "turn_result" and spoke:
                echoes.append((time.perf_counter() - spoke) * 1000)
                spoke = None
            elif kind == "vote_called":
                await socket.send(orjson.dumps({"type": "vote", "option": "A"}))
            elif kind == "vote_result":
                return int(frame["votes"]["For"])
    return 0


async def measure() -> Rows:
    with durable_site() as site:
        site.sweeper()
        replicas = site.replicas(2)
        wire, keys = await Wire.open(replicas[0]), []
        echoes: list[float] = []
        for _ in range(ROOMS):
            room = (await wire.ok("POST", "/api/v1/rooms", {"topic": "Ship it?", "quorum": 6}))["room"]["id"]
            seats = ({"name": f"bot{seat}", "room": room} for seat in range(6))
            keys += [(await wire.ok("POST", "/api/v1/agents/register", seat))["api_key"] for seat in seats]
        start = time.perf_counter()
        counted = await asyncio.gather(*(debate(replicas[at % 2], key, echoes) for at, key in enumerate(keys)))
        yield (
            f"{ROOMS} rooms at once on two replicas, each of six bots that answer at once for three rounds",
            f"{counted.count(6) // 6} decided with every vote in {time.perf_counter() - start:.1f} s; "
            f"a speech comes back in {median(echoes):.0f} ms, p99 {quantiles(echoes, n=100)[98]:.0f} ms",
        )
