"""One chaos run. It starts the commands of the Sentinel overlay as local processes, behind nginx."""

import random
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from loadtest.chaos.checker import Evidence
from loadtest.chaos.crew import PROJECTS, Crew, Onlooker
from loadtest.chaos.faults import FAULTS, PATIENCE_S, restart_in_turn
from loadtest.shapes import Json
from tests.harness.client import Client
from tests.harness.pods import Pods
from tests.harness.sink import Sink
from tests.harness.site import AGENTS_TOKEN, BOSS_TOKEN
from tests.harness.waiting import until

SETTINGS = {
    "BUREAU_DRAIN_S": 2,
    "DOWN_AFTER_MS": 1500,
    "BUREAU_POKE_TIMEOUT_S": 2,
    "BUREAU_RESERVATION_TTL_MIN": 0.01,
    # The checker reads every event at the end, so none may be trimmed while Redis is made to seem small.
    "BUREAU_EVENT_LIMIT_MB": 1000,
}
WRITES_BETWEEN_FAULTS = 100


def run(
    folder: Path,
    faults: Sequence[str],
    agents: int = 8,
    seed: int = 0,
    say: Callable[[str], object] = lambda line: None,
    **settings: object,
) -> tuple[Evidence, dict[str, float]]:
    """Cause the faults while agents work. Returns the evidence for the checker, and the figures to print."""
    chance = random.Random(seed)
    with Pods("sentinel", folder, **SETTINGS | settings) as pods, Sink() as sink:
        url = pods.start().balancer.url
        with Client(url, BOSS_TOKEN) as boss:
            for id, capacity in PROJECTS.items():
                boss.project(id, capacity=capacity)
            boss.ok("POST", "/api/pokes", {"url": sink.url, "events": ["task.done"]})
            boss.sweep()
            names = [f"agent-{number}" for number in range(agents)]
            tokens = dict.fromkeys(names, AGENTS_TOKEN) | {name: boss.mint(name, *PROJECTS) for name in names[::2]}
        onlooker, crew = Onlooker(url), Crew(url, tokens)

        def let_them_work() -> None:
            enough = len(crew.acknowledged) + WRITES_BETWEEN_FAULTS
            until(lambda: len(crew.acknowledged) >= enough or crew.failures, "the crew", PATIENCE_S)

        try:
            let_them_work()
            before = Counter(crew.retried)
            restart_in_turn(pods)
            if failed := crew.retried - before:
                crew.failures.append(f"requests in a rolling restart: {dict(failed)}")
            for fault in faults:
                let_them_work()
                say(fault)
                FAULTS[fault](pods, chance)
            let_them_work()
        finally:
            crew.stop()
        with Client(url, BOSS_TOKEN) as boss:
            evidence = _gather(pods, boss, crew, onlooker, sink)
        onlooker.stopped = True
        crew.failures += [line for line in pods.output.splitlines() if "Traceback" in line]
    onlooker.join()
    figures = {
        "Faults": len(faults),
        "Writes acknowledged": len(crew.acknowledged),
        "Attempts that were retried": crew.retried.total(),
        "Longest wait for a write, in seconds": round(crew.longest_wait, 1),
        "Events": len(evidence.events),
        "Resyncs of the watcher": onlooker.resyncs,
        "Pokes that arrived twice": len(sink.received) - len(evidence.poked),
    }
    return evidence, figures


def _gather(pods: Pods, boss: Client, crew: Crew, onlooker: Onlooker, sink: Sink) -> Evidence:
    until(lambda: not boss.ids(status="claimed"), "the last leases to expire", PATIENCE_S)
    until(lambda: boss.call("POST", "/api/knowledge/sweep").status_code == 200, "the scribe", PATIENCE_S)
    newest = boss.get("/api/state", limit=1)["last_event_id"]
    until(lambda: newest in onlooker.ids[-1:], "the watcher", PATIENCE_S)
    until(lambda: "bureau_poke_unread_events 0" in boss.call("GET", "/metrics").text, "the pokers", PATIENCE_S)
    until(lambda: boss.get("/api/pokes")["pokes"][0]["backlog"] == 0, "the pokers", PATIENCE_S)

    events = []
    with boss.watch(last_id="0-0") as watch:
        while watch.last_id != newest:
            type, record = watch.next()
            events.append((watch.last_id, type, record))
    messages: list[str] = []
    page: Json = {"more": True, "next_cursor": "after-0"}
    while page["more"]:
        page = boss.get("/api/messages", cursor=page["next_cursor"], limit=1000)
        messages += (message["body"] for message in page["messages"])
    files = boss.get("/api/knowledge")["files"]
    git = ["git", "-C", pods.folder / "sweeper-0/brain/brain", "show"]
    return Evidence(
        acknowledged=crew.acknowledged,
        failures=crew.failures,
        missions={task["id"]: task for task in boss.get("/api/tasks")["tasks"]},
        messages=messages,
        notes={file: boss.read(file).split() for file in files},
        committed={file: subprocess.check_output([*git, f"HEAD:{file}"], text=True).split() for file in files},
        events=events,
        watched=list(onlooker.ids),
        poked={request.id.rpartition("_")[2] for request in sink.received},
        doctor=pods.command("doctor").stdout,
    )
