"""Agents that keep working through any fault, and write down every reply."""

import random
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from typing import cast

import httpx2

from loadtest.shapes import Json
from tests.harness.client import Client
from tests.harness.site import BOSS_TOKEN

PROJECTS = {"p1": 1, "p2": 2, "p3": 3}
PATIENCE_S = 90


class Crew:
    def __init__(self, url: str, tokens: dict[str, str]) -> None:
        self.url = url
        self.acknowledged: list[Json] = []
        self.retried: Counter[int | str] = Counter()
        self.longest_wait = 0.0
        self.failures: list[str] = []
        self._filed: list[str] = []
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._run, args=pair, daemon=True) for pair in tokens.items()]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def call(self, client: Client, method: str, path: str, body: Json) -> Json:
        """Make one write, and retry it with the same idempotency key until the hub accepts or refuses it."""
        key, start = uuid.uuid4().hex, time.monotonic()
        while time.monotonic() < start + PATIENCE_S:
            try:
                reply = client.call(method, path, body, key)
                if reply.status_code < 501:
                    self.longest_wait = max(self.longest_wait, time.monotonic() - start)
                    assert reply.status_code in (200, 409), f"{path}: {reply.text}"
                    return cast(Json, reply.json())
                self.retried[reply.status_code] += 1
            except httpx2.TransportError:
                self.retried["no reply"] += 1
            time.sleep(0.1)
        raise AssertionError(f"{method} {path} had no answer in {PATIENCE_S} s")

    def _run(self, name: str, token: str) -> None:
        chance = random.Random(name)
        with Client(self.url, token) as client:
            # Reloading the balancer closes idle connections, which could fail a call. So each call opens its own.
            client.http.headers["connection"] = "close"
            try:
                self.call(client, "POST", "/api/agents/register", {"name": name, "kind": "cowork"})
                for turn in count():
                    if self._stop.is_set():
                        return
                    self._cycle(client, name, f"{name}/{turn}", chance)
            except AssertionError as failure:
                self.failures.append(str(failure))

    def _cycle(self, client: Client, name: str, mark: str, chance: random.Random) -> None:
        def write(kind: str, method: str, path: str, body: Json) -> Json:
            if "error" not in (reply := self.call(client, method, path, body)):
                self.acknowledged.append({"kind": kind, "mark": mark, "agent": name, "reply": reply})
                return reply
            return {}

        project, earlier = chance.choice(list(PROJECTS)), self._filed[-chance.randrange(1, 10) :][:1]
        mission = {"title": mark, "project": project, "depends_on": earlier if chance.random() < 0.3 else []}
        self._filed.append(write("create", "POST", "/api/tasks", mission)["task"]["id"])
        write(
            "append",
            "POST",
            "/api/knowledge",
            {"file": f"projects/{project}/log.md", "mode": "append", "content": mark},
        )
        write("message", "POST", "/api/messages", {"from": name, "body": mark})
        dies = chance.random() < 0.05
        wanted = {"agent": name, "lease_minutes": 0.005 if dies else 0.1, "wait": chance.choice([0, 0.3])}
        claim = write("claim", "POST", "/api/tasks/claim", wanted)
        if claim and not dies:
            result = {"agent": name, "lease_id": claim["lease_id"], "status": "done", "note": mark}
            write("done", "PATCH", f"/api/tasks/{claim['task']['id']}", result)


class Onlooker(threading.Thread):
    """Follows the event stream, and reconnects with the last id that it saw, as a browser does."""

    def __init__(self, url: str) -> None:
        super().__init__(daemon=True)
        self.ids: list[str] = []
        self.resyncs = 0
        self._client = Client(url, BOSS_TOKEN)
        self.stopped = False
        self.start()

    def run(self) -> None:
        cursor = "0-0"
        with self._client:
            while not self.stopped:
                with (
                    suppress(OSError, EOFError, HTTPException, AssertionError, KeyError),
                    self._client.watch(last_id=cursor) as watch,
                ):
                    while True:
                        type, _ = watch.next()
                        cursor = watch.last_id
                        if type == "resync":
                            self.resyncs += 1
                        elif type != "agent.heartbeat":
                            self.ids.append(cursor)
                time.sleep(0.1)
