import random
import time
from statistics import median

from tests.bench.stack import durable_site
from tests.bench.wire import Wire, each, milliseconds, rate
from tests.harness.waiting import until

NOTES = 10_000


async def measure():
    with durable_site() as site:
        hub, scribe = site.replica(), site.sweeper()
        client = site.client(hub)

        def drain():
            until(lambda: client.get("/api/knowledge/status")["pending"] == 0, patience=600)

        def beat(wire, lane, turn):
            return wire.ok("POST", "/api/agents/heartbeat", {"name": "ada", "activity": "editing"})

        def write(wire, lane, turn):
            return wire.ok(
                "POST", "/api/knowledge", {"file": f"log/{lane}.md", "content": f"line {turn}", "mode": "append"}
            )

        client.register("ada")
        client.sweep()
        lags = []
        for number in range(15):
            client.write("lag.md", str(number))
            start = time.perf_counter()
            drain()
            lags.append((time.perf_counter() - start) * 1000)
        yield "A lone write becomes a commit after", f"{median(lags):.0f} ms"

        beats, writes = await rate(hub, beat, 4), await rate(hub, write, 4)
        yield (
            "Small writes acknowledged, while the scribe commits",
            f"{writes:,.0f} a second; {writes / beats:.2f} of the heartbeat rate",
        )

        drain()
        scribe.stop()
        await each(hub, 5000, lambda wire, number: write(wire, number % 32, number))
        scribe.start()
        until(lambda: client.get("/api/knowledge/status")["scribe"])
        start = time.perf_counter()
        drain()
        yield "Git drains 5,000 appends to 32 files at", f"{5000 / (time.perf_counter() - start):,.0f} commits a second"

        scribe.stop()
        chance = random.Random(1)
        words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(20_000)]
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        text = chance.choices(words, weights, k=NOTES * 150)

        def note(wire, number):
            body = " ".join(text[number * 150 : number * 150 + 150])
            return wire.ok(
                "POST", "/api/knowledge", {"file": f"projects/p{number % 50}/{number}.md", "content": f"# Note\n{body}"}
            )

        await each(hub, NOTES, note)
        wire = await Wire.open(hub)
        first, *rest = [
            await milliseconds(wire.ok("GET", "/api/knowledge/search?q=" + "+".join(chance.choices(text, k=3))))
            for _ in range(101)
        ]
        yield (
            f"A search for three words in {NOTES:,} notes of 150",
            f"{median(rest):.0f} ms; {first / 1000:.1f} s for a replica's first, which builds its index",
        )
