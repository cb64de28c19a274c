import random
import time
from base64 import b64encode
from collections.abc import Awaitable
from statistics import median

from hub.brain.models import FILE_LIMIT
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, each, milliseconds, rate
from loadtest.shapes import Json
from tests.harness.notes import COSTLY, index_bytes, peak_megabytes, repeated
from tests.harness.waiting import until

NOTES = 10_000


async def measure() -> Rows:
    with durable_site() as site:
        hub, scribe = site.replica(), site.sweeper()
        client = site.client(hub)

        def drain() -> None:
            until(lambda: client.get("/api/knowledge/status")["pending"] == 0, patience=600)

        def beat(wire: Wire, caller: int, turn: int) -> Awaitable[Json]:
            return wire.ok("POST", "/api/agents/heartbeat", {"name": "ada", "activity": "editing"})

        def write(wire: Wire, caller: int, turn: int) -> Awaitable[Json]:
            return wire.ok(
                "POST", "/api/knowledge", {"file": f"log/{caller}.md", "content": f"line {turn}", "mode": "append"}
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

        def note(wire: Wire, number: int) -> Awaitable[Json]:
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

    async for row in large_notes():
        yield row


async def large_notes() -> Rows:
    with durable_site(BUREAU_BRAIN_JOURNAL_MB=256) as site:
        site.wipe()
        writer, searcher, latecomer = site.replicas(3)
        client, wire = site.client(writer), await Wire.open(searcher)

        def search() -> Awaitable[float]:
            return milliseconds(wire.ok("GET", "/api/knowledge/search?q=needle"))

        day = "## A day\n" + "The build of the site went well today, and the logo is blue.\n" * 4 + "\n"
        client.write("journal.md", repeated(day, 5_000_000))
        first, later = await search(), []
        for _ in range(15):
            client.write("journal.md", "ten bytes.", mode="append")
            later.append(await search())
        yield (
            "A search after a 10-byte append to a journal of 5 MB",
            f"{median(later):.0f} ms; {first / 1000:.1f} s to index the whole journal",
        )

        times = {}
        for name, unit in COSTLY.items():
            # Sent as base64, because JSON's escapes for so many newlines would put the request over its size limit.
            client.write(f"{name}.md", b64encode(repeated(unit, FILE_LIMIT).encode()).decode(), encoding="base64")
            times[name] = await search() / 1000
        slowest = max(times, key=times.__getitem__)
        yield (
            f"Indexing a note of 5 MiB, in each of {len(COSTLY)} costly shapes",
            f"{times['list items']:.1f} s for list items; at most {times[slowest]:.1f} s, for {slowest}",
        )

        wire = await Wire.open(latecomer)
        yield (
            f"A replica's first search, with all those notes: {client.get('/api/knowledge/status')['bytes'] >> 20} MiB",
            f"{await search() / 1000:.0f} s; a peak of {peak_megabytes(latecomer):.0f} MB of memory; "
            f"an index of {index_bytes(latecomer) >> 20} MiB",
        )
