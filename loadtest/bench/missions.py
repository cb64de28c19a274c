"""Times calls on missions at their size limits, and the longest Redis script of each."""

import asyncio
from collections.abc import Awaitable

from loadtest.bench.claims import file, hold
from loadtest.bench.folders import Timer, timer
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, each
from tests.harness.client import Client
from tests.harness.processes import Process
from tests.harness.site import BOSS_TOKEN, Site

NOTE = "x" * 250_000
PRUNED = 10_000


async def measure() -> Rows:
    for part in (long_logs, attachments, ties, pruning):
        with durable_site() as site:
            site.wipe()
            hub = site.replica()
            site.boss(hub).ok("PATCH", "/api/projects/general", {"capacity": 1000})
            async for row in part(site, hub, site.boss(hub), timer(site)):
                yield row


async def long_logs(site: Site, hub: Process, boss: Client, time: Timer) -> Rows:
    id = boss.working(body=NOTE)

    def at_once(note: str) -> Awaitable[None]:
        return each(hub, 32, lambda wire, _: wire.ok("PATCH", f"/api/tasks/{id}", {"note": note}), BOSS_TOKEN)

    for _ in range(100):
        boss.patch(id, note=NOTE)
    for what, note in (("a word", "ok"), ("250 KB", NOTE)):
        figure = await asyncio.to_thread(time, asyncio.run, at_once(note))
        yield f"32 notes of {what} at once, on a mission with 100 notes of 250 KB", figure
    yield "Reading all of it", time(boss.task, id)
    boss.patch(id, status="done")
    yield "Deleting it", time(boss.ok, "DELETE", f"/api/tasks/{id}")


async def attachments(site: Site, hub: Process, boss: Client, time: Timer) -> Rows:
    id = boss.working()
    items = [{"title": str(number), "body": "x" * 16_000} for number in range(500)]
    yield "Filing 500 items of 16 KB", time(boss.patch, boss.working(), items=items)
    boss.patch(id, items=[item | {"body": "x" * 14_000} for item in items])
    artifacts = [{"url": f"projects/general/{number}.png", "label": "x" * 200} for number in range(1000)]
    for artifact in artifacts:
        boss.write(artifact["url"], "R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=", encoding="base64")
    yield "Citing 1,000 images", time(boss.patch, id, artifacts=artifacts)
    yield "A note on a mission with those images and 500 items", time(boss.patch, id, note="ok")
    yield "Parking it for review", time(boss.patch, id, status="review")
    yield "Reading all of it", time(boss.get, f"/api/tasks/{id}", actions=1)
    verdicts = [{"id": f"i{number + 1}", "verdict": "approved", "comment": "x" * 2000} for number in range(500)]
    yield "Approving it, with 1 MB of comments on its items", time(boss.patch, id, status="done", verdicts=verdicts)
    id = boss.patch(boss.working(body=NOTE), items=[{"title": "x"}] * 4)["id"]
    verdicts = [{"id": f"i{number + 1}", "verdict": "approved", "comment": NOTE} for number in range(4)]
    yield (
        "Four comments, a note and a new brief of 250 KB each, in one call",
        time(boss.patch, id, verdicts=verdicts, note=NOTE, body=NOTE[1:]),
    )
    addresses = [f"https://example.com/{number}".ljust(2000, "x") for number in range(1000)]
    yield "Adding 1,000 artifacts of 2,000 characters", time(boss.patch, id, artifacts=addresses)


async def ties(site: Site, hub: Process, boss: Client, time: Timer) -> Rows:
    async def add_dependants(ids: list[str]) -> None:
        await each(hub, 250, lambda wire, _: file(wire, depends_on=ids))

    shared = [boss.patch(boss.create()["id"], status="done")["id"] for _ in range(49)]
    for status in ("done", "failed"):
        id = boss.working()
        await add_dependants([id, *shared])
        await add_dependants([id])
        yield f"Closing a mission as {status}, with 500 dependants", time(boss.patch, id, status=status)

    chain = [boss.create()["id"]]
    for _ in range(999):
        chain.append(boss.create(depends_on=chain[-50:])["id"])
    id = boss.create()["id"]
    boss.create(depends_on=[id])
    yield (
        "Looking for a cycle among 1,000 missions with 50 dependencies each",
        time(boss.patch, id, depends_on=chain[-1:]),
    )

    await each(hub, 900, lambda wire, _: hold(wire, "ada"))
    yield "A change of fleet, from an agent that holds 900 missions", time(boss.beat, "ada", sub_agents=["a"] * 24)


async def pruning(site: Site, hub: Process, boss: Client, time: Timer) -> Rows:
    async def close(wire: Wire, _: int) -> None:
        await wire.ok("PATCH", f"/api/tasks/{await file(wire)}", {"status": "done"})

    await each(hub, PRUNED, close, BOSS_TOKEN)
    yield f"Pruning {PRUNED:,} missions", time(boss.ok, "POST", "/api/tasks/prune", {"older_than_days": 0})
    assert boss.ids() == []
