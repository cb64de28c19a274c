"""Times calls on the brain and on projects at their size limits, and the longest Redis script of each."""

import base64
import json
import random
from collections.abc import Awaitable, Callable

from hub.base.paging import BATCH
from hub.base.services import Services
from hub.base.settings import Settings
from hub.brain.journal import Journal
from hub.brain.models import FILE_LIMIT
from hub.storage.database import Database
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.upkeep import timed
from loadtest.bench.wire import Wire, each
from loadtest.shapes import Json
from tests.harness.processes import Process
from tests.harness.site import BOSS_TOKEN, Site

FILES = 10_000
# About as many images as one request can cite, when each path is 160 folders deep.
IMAGES = 500

# Calls a function with the arguments given, and says how long it and its longest script took.
Timer = Callable[..., str]


async def measure() -> Rows:
    for part in (moves, large_files, many_projects):
        with durable_site(BUREAU_BRAIN_JOURNAL_MB=256) as site:
            site.wipe()
            async for row in part(site, site.replica()):
                yield row


def timer(site: Site) -> Timer:
    def time(call: Callable[..., object], *arguments: object, **options: object) -> str:
        figures: list[str] = []
        with timed(site, figures):
            call(*arguments, **options)
        return figures[0]

    return time


async def fill(hub: Process, path: Callable[[int], str]) -> None:
    await each(hub, FILES, lambda wire, n: wire.ok("POST", "/api/knowledge", {"file": path(n), "content": "A note."}))


async def moves(site: Site, hub: Process) -> Rows:
    boss, time = site.boss(hub), timer(site)

    def rename(old: str, to: str) -> str:
        return time(boss.ok, "POST", "/api/projects/rename", {"from": old, "to": to})

    boss.project("site")
    await fill(hub, lambda number: f"projects/site/notes/{number}.md")
    yield (
        f"Foreseeing the rename of a project with {FILES:,} files",
        time(boss.get, "/api/projects/site/effects", new_id="web"),
    )
    yield "Renaming it", rename("site", "web")
    boss.ok("DELETE", "/api/projects/web")
    yield "Reusing its id once it is deleted", time(boss.project, "web")

    boss.project("deep")
    folder = "é/" * 160
    await fill(hub, lambda number: f"projects/deep/{folder}{number}.svg")
    await fill(hub, lambda number: f"projects/full/{folder}{number}.md")
    text = " ".join(f"![](projects/deep/{folder}{number}.png)" for number in range(IMAGES))
    yield (
        f"Looking for {IMAGES} missing images, 160 accented folders deep",
        time(boss.ok, "POST", "/api/markdown", {"texts": [text]}),
    )
    yield f"Renaming a project with {FILES:,} files that deep, onto a folder with as many", rename("deep", "full")


async def large_files(site: Site, hub: Process) -> Rows:
    boss, time = site.boss(hub), timer(site)
    chance = random.Random(1)

    def as_scribe(work: Callable[[Journal], Awaitable[object]]) -> str:
        async def run(services: Services) -> object:
            journal = Journal(services.get(Database), Settings(), "bench")
            await journal.hold_seat(60)
            return await work(journal)

        return time(site.with_services, run)

    async def drain(journal: Journal) -> None:
        while entries := await journal.entries(""):
            await journal.acknowledge(entry.id for entry in entries)

    def attach() -> None:
        boss.write("a.png", base64.b64encode(chance.randbytes(FILE_LIMIT)).decode(), encoding="base64")

    yield "Writing a note of 5 MiB", time(boss.write, "a.md", "x" * FILE_LIMIT)
    yield "Reading it", time(boss.read, "a.md")
    boss.write("b.md", "x")
    yield "Appending 5 MiB", time(boss.write, "b.md", "x" * (FILE_LIMIT - 20), mode="append")
    yield "Appending a line to that", time(boss.write, "b.md", "a line", mode="append")
    attach()
    yield "Replacing an image of 5 MiB", time(attach)
    yield "Indexing those for a search", time(boss.search, "line")
    yield "Handing those writes to the scribe, and acknowledging them", as_scribe(drain)
    yield (
        "Loading an image of 5 MiB from git, over another",
        as_scribe(lambda journal: journal.load("a.png", chance.randbytes(FILE_LIMIT), None)),
    )
    yield "Deleting it", time(boss.ok, "DELETE", "/api/knowledge?file=a.png")

    async def acknowledge_at_once(journal: Journal) -> None:
        entries = site.redis.client.xrange("{bureau}:brain-journal")
        await journal.acknowledge(json.loads(fields["entry"])["id"] for _, fields in entries)

    as_scribe(drain)
    for _ in range(12):
        boss.write("a.md", "x" * FILE_LIMIT)
    yield "Acknowledging 60 MiB of writes at once, as after a crash", as_scribe(acknowledge_at_once)
    await fill(hub, lambda number: f"{number}.md")
    yield f"Acknowledging {FILES:,} small writes", as_scribe(drain)


async def many_projects(site: Site, hub: Process) -> Rows:
    boss, time = site.boss(hub), timer(site)

    def create(wire: Wire, number: int) -> Awaitable[Json]:
        fields = {"id": f"p{number}", "label": "x" * 200, "repo": "https://example.com/".ljust(2000, "x")}
        return wire.ok("POST", "/api/projects", fields)

    await each(hub, 5 * BATCH, create, BOSS_TOKEN)
    yield f"Listing {5 * BATCH:,} projects, {BATCH} at once", time(boss.get, "/api/projects")
    yield (
        "Naming them to a caller who picked none of them",
        time(boss.call, "GET", "/api/knowledge/search?q=a&project=x"),
    )
