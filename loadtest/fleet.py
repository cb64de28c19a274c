"""A realistic fleet: a lead files work, builders do it, critics and a boss judge it, and watchers look on."""

import random
import time

import gevent
import requests
from locust import between, task

from loadtest import lifecycle
from loadtest.agent import Agent

DIES = 0.03


class Lead(Agent):
    weight = 2
    roles = ("lead",)
    wait_time = between(0.3, 0.9)

    @task
    def plan(self) -> None:
        self.file(gate=random.choice(["critic"] * 4 + ["boss"]))


class Builder(Agent):
    weight = 20
    wait_time = between(0, 0.5)

    @task
    def build(self) -> None:
        dies = random.random() < DIES
        if not (claim := self.claim(wait=5, lease_minutes=0.03 if dies else 5)):
            return
        mission = claim["task"]
        if dies:
            # It says nothing until its lease has run out, and then starts afresh.
            gevent.sleep(3)
            return
        self.call("GET", f"/api/knowledge/search?q=learned&project={mission['project']}")
        for step in range(3):
            self.beat(sub_agents=[{"label": f"variant {number}", "activity": "editing"} for number in range(step)])
            self.call(
                "PATCH", f"/api/tasks/{mission['id']}", agent=self.name, status="in_progress", note=f"step {step}"
            )
            gevent.sleep(random.uniform(0.3, 1.5))
        note = {
            "file": f"projects/{mission['project']}/{random.randrange(5)}.md",
            "content": f"{mission['id']}: learned",
        }
        self.call("POST", "/api/knowledge", (), mode="append", author=self.name, **note)
        self.call("POST", "/api/messages", (), to=self.name, body="Done.", task_id=mission["id"], **{"from": self.name})
        self.call("GET", f"/api/messages?for={self.name}&limit=10")
        self.release(claim, "review" if mission["gate"] == "critic" else "blocked")


class Critic(Agent):
    weight = 2
    roles = ("critic",)
    wait_time = between(0.1, 0.4)

    @task
    def judge(self) -> None:
        where = f"project={random.choice(self.projects)}&limit=1&summary=1"
        for query, verdict in [("status=review&gate=critic", "done"), ("status=blocked", "review")]:
            for mission in self.call("GET", f"/api/tasks?{query}&{where}").get("tasks", ()):
                # Another critic may have been first.
                self.call(
                    "PATCH", f"/api/tasks/{mission['id']}", (400, 403), agent=self.name, status=verdict, note="Checked."
                )


class Boss(Agent):
    fixed_count = 1
    is_boss = True
    wait_time = between(0.5, 1)

    @task
    def decide(self) -> None:
        self.call("GET", "/api/tasks/counts")
        waiting = self.call("GET", f"/api/tasks?status=review&gate=boss&limit=5&project={random.choice(self.projects)}")
        for mission in waiting.get("tasks", ()):
            self.call("PATCH", f"/api/tasks/{mission['id']}", agent="human", status="done", note="Approved.")


class Watcher(Agent):
    weight = 2
    wait_time = between(1, 1)
    last_id = ""

    @task
    def watch(self) -> None:
        headers = {"Authorization": f"Bearer {lifecycle.token()}", "Last-Event-ID": self.last_id}
        start = time.perf_counter()
        try:
            with requests.get(
                f"{str(self.host).rstrip('/')}/api/events", headers=headers, stream=True, timeout=45
            ) as stream:
                stream.raise_for_status()
                self._count(start, None)
                for line in stream.iter_lines():
                    if line.startswith(b"id: "):
                        self.last_id = line[4:].decode()
        except requests.RequestException as error:
            self._count(time.perf_counter(), error)

    def _count(self, start: float, fault: Exception | None) -> None:
        took = (time.perf_counter() - start) * 1000
        self.environment.events.request.fire(
            request_type="GET", name="/api/events", response_time=took, response_length=0, exception=fault
        )
