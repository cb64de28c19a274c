"""Agents that keep working through any fault, and write down every reply."""

import random
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from itertools import count

import httpx2

from tests.harness.client import Client
from tests.harness.site import BOSS_TOKEN

PROJECTS = {"p1": 1, "p2": 2, "p3": 3}
PATIENCE_S = 90


class Crew:
    def __init__(self, url, tokens):
        self.url = url
        self.acknowledged = []
        self.retried = Counter()
        self.longest_wait = 0
        self.failures = []
        self._filed = []
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._run, args=pair, daemon=True) for pair in tokens.items()]
        for thread in self._threads:
            thread.start()

    def stop(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def call(self, client, method, path, body):
        """The reply to one write, retried under one key until the hub has decided."""
        key, start = uuid.uuid4().hex, time.monotonic()
        while time.monotonic() < start + PATIENCE_S:
            try:
                reply = client.call(method, path, body, key)
                if reply.status_code < 501:
                    self.longest_wait = max(self.longest_wait, time.monotonic() - start)
                    assert reply.status_code in (200, 409), f"{path}: {reply.text}"
                    return reply.json()
                self.retried[reply.status_code] += 1
            except httpx2.TransportError:
                self.retried["no reply"] += 1
            time.sleep(0.1)
        raise AssertionError(f"{method} {path} had no answer in {PATIENCE_S} s")

    def _run(self, name, token):
        chance = random.Random(name)
        with Client(self.url, token) as client:
            # A connection for each call, so that none is closed under it when the balancer is reloaded.
            client.http.headers["connection"] = "close"
            try:
                self.call(client, "POST", "/api/agents/register", {"name": name, "kind": "cowork"})
                for turn in count():
                    if self._stop.is_set():
                        return
                    self._cycle(client, name, f"{name}/{turn}", chance)
            except AssertionError as failure:
                self.failures.append(str(failure))

    def _cycle(self, client, name, mark, chance):
        def write(kind, method, path, body):
            if "error" not in (reply := self.call(client, method, path, body)):
                self.acknowledged.append({"kind": kind, "mark": mark, "agent": name, "reply": reply})
                return reply
            return None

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
    """A watcher that resumes by id, as a browser does."""

    def __init__(self, url):
        super().__init__(daemon=True)
        self.ids = []
        self.resyncs = 0
        self._client = Client(url, BOSS_TOKEN)
        self.stopped = False
        self.start()

    def run(self):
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
