import asyncio
import time
from collections.abc import Awaitable

from playwright.async_api import async_playwright

from hub.roster.models import VERBS
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.wire import Wire, each
from loadtest.bench.workload import prepare, seed
from loadtest.shapes import Json
from tests.harness.browsing import QUIET_BROWSER, browser_program
from tests.harness.processes import Process
from tests.harness.site import BOSS_TOKEN

AGENTS = 1000
BEATS_A_SECOND = 200
PAGES = {"/": "article", "/board": ".tile", "/roster": "tbody tr", "/office": ".who"}

TRANSFERRED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
LONGEST_STALL = """new Promise((resolve) => {
  let last = performance.now(), longest = 0;
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 4);
  setTimeout(() => { clearInterval(timer); resolve(longest); }, 5000);
})"""


def beat(wire: Wire, number: int) -> Awaitable[Json]:
    fleet = [f"variant {letter}" for letter in "ABC"[: number % 4]]
    state = {
        "name": f"a{number % AGENTS}",
        "activity": VERBS[number // 7 % 8],
        "note": "Rounding totals",
        "sub_agents": fleet,
    }
    return wire.ok("POST", "/api/agents/heartbeat", state)


async def keep_beating(hub: Process) -> None:
    wire, start, number = await Wire.open(hub), time.perf_counter(), 0
    while True:
        await asyncio.sleep(start + (number := number + 1) / BEATS_A_SECOND - time.perf_counter())
        await beat(wire, number)


async def measure() -> Rows:
    with durable_site() as site:
        prepare(site.boss(hub := site.replica()))
        seed(site, 100_000)

        async def join(wire: Wire, number: int) -> None:
            await wire.ok("POST", "/api/tasks/claim", {"agent": f"a{number}", "id": f"t-{number + 1}"})
            await wire.ok(
                "PATCH", f"/api/tasks/t-{number + AGENTS + 1}", {"status": "review" if number % 2 else "blocked"}
            )
            await beat(wire, number)

        await each(hub, AGENTS, join, BOSS_TOKEN)
        beating = asyncio.create_task(keep_beating(hub))
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=browser_program(), args=QUIET_BROWSER)
            for path, content in PAGES.items():
                context = await browser.new_context(viewport={"width": 1440, "height": 900}, base_url=hub.url)
                await context.request.post("/api/session", data={"token": BOSS_TOKEN})
                await (page := await context.new_page()).goto(path)
                await page.wait_for_selector(content)
                await asyncio.sleep(1)
                size, stall = await page.evaluate(TRANSFERRED), await page.evaluate(LONGEST_STALL)
                yield f"`{path}`", f"{size / 1024:.0f} KB on first load; its longest stall in 5 s is {stall:.0f} ms"
                await context.close()
        beating.cancel()
