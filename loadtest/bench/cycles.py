"""Mission cycles a second at each size of backlog. The hubs and the baseline take turns, so noise affects all alike."""

from contextlib import ExitStack
from statistics import median

from loadtest.bench.plot import plot
from loadtest.bench.stack import Rows, durable_site
from loadtest.bench.workload import REQUESTS, cycles, prepare, seed
from tests.harness.processes import ROOT, Process

BACKLOGS = (0, 10_000, 100_000, 1_000_000)
ROUNDS = 5
SECONDS = 5


async def measure() -> Rows:
    with ExitStack() as stack:
        bare = stack.enter_context(durable_site())
        contenders: dict[str | int, tuple[Process, Process]] = {
            "baseline": (bare.start("loadtest.bench.baseline").ready(), bare.redis)
        }
        for backlog in BACKLOGS:
            site = stack.enter_context(durable_site())
            site.sweeper()
            prepare(site.boss(hub := site.replica()))
            seed(site, backlog)
            contenders[backlog] = hub, site.redis

        rounds = []
        for _ in range(ROUNDS + 1):
            rounds.append({name: await cycles(*contender, SECONDS) for name, contender in contenders.items()})
        del rounds[0]

    def typical(name: str | int, column: int = 0, beside: str | int | None = None) -> float:
        return median(each[name][column] / (each[beside][column] if beside is not None else 1) for each in rounds)

    yield "The baseline", f"{typical('baseline'):,.0f} cycles a second"
    yield "One replica, empty", f"{typical(0):,.0f}; {typical(0, beside='baseline'):.2f} of the baseline"
    for backlog in BACKLOGS[1:]:
        yield f"With {backlog:,} queued", f"{typical(backlog):,.0f}; {typical(backlog, beside=0):.2f} of the empty rate"
    replica, redis = typical(0, 1), typical(0, 2)
    yield "CPU time a request", f"{replica:.0f} µs in the replica, {redis:.0f} µs in Redis"
    yield (
        "So one Redis carries, as a projection",
        f"{replica / redis:.1f} replicas at full load: "
        f"{1e6 / redis:,.0f} requests, or {1e6 / redis / REQUESTS:,.0f} cycles, a second",
    )
    (ROOT / "docs/images/backlog.svg").write_text(
        plot({backlog: typical(backlog) for backlog in BACKLOGS}, typical("baseline"))
    )
