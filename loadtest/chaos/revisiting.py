"""The boss, who notes, reopens and lists closed missions just as they leave Redis."""

import random
import time
from contextlib import suppress
from datetime import datetime, timedelta

from loadtest.chaos.crew import PROJECTS, Crew
from loadtest.shapes import Json
from tests.harness.client import Client

# How long a closed mission stays in Redis. It then leaves in a sweeper's next pass, within LEAVES_WITHIN_S.
STAYS_S = 0.5
LEAVES_WITHIN_S = 0.25
# Every note that is written here has this word.
WORD = "afterthought"


def _about_to_leave(crew: Crew, chance: random.Random) -> Json | None:
    """Takes the latest closed mission, so that nobody else reopens it, and returns it at about the time it leaves."""
    with suppress(IndexError):
        changed_at, mission = crew.closed.pop()
        # Some come much later, since a pass takes longer on a busy machine.
        lateness = chance.uniform(-0.2, 1.5) if chance.random() < 0.6 else chance.uniform(1.5, 8)
        time.sleep(max(0, changed_at + STAYS_S + lateness * LEAVES_WITHIN_S - time.time()))
        return mission
    time.sleep(LEAVES_WITHIN_S)
    return None


def revisit(crew: Crew, client: Client, name: str, turn: int, chance: random.Random) -> None:
    if not (mission := _about_to_leave(crew, chance)):
        return
    path, mark = f"/api/tasks/{mission['id']}", f"{WORD}/{name}x{turn}"
    if chance.random() < 0.5:
        crew.write(client, "reopening", name, mark, "PATCH", path, {"status": "queued", "note": mark})
    else:
        crew.write(client, "note", name, mark, "PATCH", path, {"note": mark})
        crew.closed.append((time.time(), mission))


def leaf_through(crew: Crew, client: Client, name: str, turn: int, chance: random.Random) -> None:
    """Read a list to its end: mostly in small pages around a mission that is about to leave, sometimes all of it."""
    time.sleep(LEAVES_WITHIN_S)
    query: Json = {"order": chance.choice(["oldest", "newest"]), "limit": 200, "summary": True}
    query |= chance.choice([{}, {"status": "done"}]) | chance.choice([{}, {"project": chance.choice(list(PROJECTS))}])
    if turn % 10 and (latest := list(crew.closed)[-1:]):
        filed, around = datetime.fromisoformat(latest[0][1]["created_at"]), timedelta(seconds=1)
        query |= {"since": (filed - around).isoformat(), "until": (filed + around).isoformat()}
        query |= {"limit": chance.randint(2, 12), "summary": chance.random() < 0.5}
    began, ids, cursor = time.time(), list[str](), dict[str, str]()
    while True:
        page = crew.call(client, "GET", "/api/tasks", params=query | cursor)
        ids += (task["id"] for task in page["tasks"])
        if not page["next_cursor"]:
            break
        cursor = {"cursor": page["next_cursor"]}
    crew.lists.append({"query": query, "began": began, "ended": time.time(), "ids": ids})
