"""A past of made-up, closed missions.

They are written straight into Redis and marked as changed, which is many times faster than filing and closing them. The
hub's own copier then takes them to the database, and lets them leave.
"""

import random
import secrets
import time
from itertools import accumulate, product

import orjson

from hub.base.services import Services
from hub.base.times import DAY
from hub.history.copier import Copier
from loadtest.bench.workload import AGENTS, PROJECTS
from loadtest.shapes import Json
from tests.harness.site import Site

DAYS = 365
AT_ONCE = 5000
# The commonest first. They are drawn as the words of a language are, each with odds of one over its rank.
WORDS = ["".join(syllables) + "k" for syllables in product(map("".join, product("bdfgmnprt", "aou")), repeat=3)]
ODDS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def _mission(number: int, count: int, filed: int, draw: random.Random) -> tuple[Json, str, list[list[object]]]:
    """One in ten is a goal over the next nine, one in fifty fails, and the boss approves one in ten."""

    def text(length: int) -> str:
        return " ".join(draw.choices(WORDS, cum_weights=ODDS, k=length))

    agent, goal = f"agent-{draw.randrange(AGENTS)}", number - (number - 1) % 10
    status = "failed" if draw.random() < 0.02 else "done"
    record = {"number": number, "title": f"Mission {text(5)}", "status": status, "priority": 3, "gate": "boss"}
    record |= {"project": 2 + goal // 10 % PROJECTS, "created_by": "human" if number % 1000 == 0 else "lead"}
    record |= {"created_at": filed, "moved_at": filed + 9000, "view_token": secrets.token_hex(16), "revision": 4}
    record |= {"assignee": agent, "holder": agent, "claims": 1} | (
        {"is_parent": True} if goal == number else {"parent": goal}
    )
    ending = [[filed + 9000, agent, text(10), None, {"from": "claimed", "to": status}]]
    if number % 10 == 5:
        ending = [
            [filed + 5000, agent, text(10), None, {"from": "claimed", "to": "review"}],
            [filed + 9000, "human", "approved", None, {"from": "review", "to": status}],
        ]
    marks = f" {'odd' if number % 2 else 'even'}{' ancient' * (number < count // 20)}{' needle' * (number == 7)}"
    claim = [filed + 1000, agent, "claimed (lease 120m)", None, {"from": "queued", "to": "claimed"}]
    return record, text(60) + marks, [claim, *ending]


def fill(site: Site, count: int) -> float:
    """Returns how many missions a second were copied and left Redis. They closed over a year, up to a month ago."""
    redis, draw, start = site.redis.client, random.Random(1), time.time_ns() // 10**6 - (DAYS + 30) * DAY

    async def run(services: Services) -> float:
        copier, seconds = services.get(Copier), 0.0
        await copier.catch_up()
        for first in range(1, count + 1, AT_ONCE):
            numbers, writes = range(first, min(first + AT_ONCE, count + 1)), redis.pipeline(transaction=False)
            for number in numbers:
                record, body, log = _mission(number, count, start + DAYS * DAY * number // count, draw)
                writes.hset(
                    f"{{bureau}}:mission:{number}", mapping={"record": orjson.dumps(record), "body": orjson.dumps(body)}
                )
                writes.rpush(f"{{bureau}}:log:{number}", *map(orjson.dumps, log))
            writes.zadd("{bureau}:uncopied", dict.fromkeys(map(str, numbers), 0))
            writes.hset("{bureau}:counters", "mission", numbers[-1]).execute()
            began = time.perf_counter()
            await copier.catch_up(archives=True)
            seconds += time.perf_counter() - began
        while await copier.single_pass():
            pass
        return count / seconds

    redis.config_set("appendonly", "no")
    return float(site.with_services(run))
