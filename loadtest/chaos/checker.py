"""Compares what the agents were told with what the hub holds in the end."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from loadtest.chaos.crew import PROJECTS
from loadtest.shapes import Json


@dataclass
class Evidence:
    acknowledged: list[Json]
    failures: list[str]
    missions: dict[str, Json]
    messages: list[str]
    # The lines of each brain file, as the API returns them and as git has them.
    notes: dict[str, list[str]]
    committed: dict[str, list[str]]
    # The whole event stream, read after the run, as (id, type, record).
    events: list[tuple[str, str, Json]]
    # The ids of the events that reached the watcher, and the webhook receiver, during the run.
    watched: list[str]
    poked: set[str]
    doctor: str


def _once(what: str, acknowledged: Iterable[str], found: Iterable[str]) -> Iterator[str]:
    counts = Counter(found)
    yield from (f"lost: {what} {mark}" for mark in acknowledged if not counts[mark])
    yield from (f"doubled: {what} {mark}" for mark, times in counts.items() if times > 1)


def _writes(evidence: Evidence) -> Iterator[str]:
    def acknowledged(kind: str) -> list[Json]:
        return [write for write in evidence.acknowledged if write["kind"] == kind]

    def marks(kind: str) -> list[str]:
        return [write["mark"] for write in acknowledged(kind)]

    missions = evidence.missions
    yield from _once("mission", marks("create"), [mission["title"] for mission in missions.values()])
    yield from _once("message", marks("message"), evidence.messages)
    yield from _once("line", marks("append"), [line for lines in evidence.notes.values() for line in lines])
    results = [line["note"] for mission in missions.values() for line in mission["log"] if "/" in line["note"]]
    yield from _once("result", marks("done"), results)
    for write in acknowledged("create"):
        if missions.get(id := write["reply"]["task"]["id"], {}).get("title") != write["mark"]:
            yield f"reused: the id {id}"

    leases = [write["reply"]["lease_id"] for write in acknowledged("claim")]
    yield from _once("lease", [], leases)
    told = Counter((write["reply"]["task"]["id"], write["agent"]) for write in acknowledged("claim"))
    logged = Counter(
        (id, line["by"])
        for id, mission in missions.items()
        for line in mission["log"]
        if line["note"].startswith("claimed")
    )
    yield from (f"lost: the claim of {id} by {agent}" for id, agent in told - logged)


def _leases(evidence: Evidence) -> Iterator[str]:
    holders: dict[str, str] = {}
    done: set[str] = set()
    for _, type, task in evidence.events:
        if type == "task.done":
            done.add(task["id"])
        if type == "task.claimed" and not done.issuperset(task.get("depends_on", ())):
            yield f"handed out before its dependencies: {task['id']}"
        if type == "task.claimed" and task["id"] in holders:
            yield f"two live leases: {task['id']}"
        if type.startswith("task.") and task["lease_until"]:
            holders[task["id"]] = task["project"]
            if list(holders.values()).count(task["project"]) > PROJECTS[task["project"]]:
                yield f"over capacity: {task['project']}"
        elif type.startswith("task."):
            holders.pop(task["id"], None)


def problems(evidence: Evidence) -> Iterator[str]:
    yield from (f"failed: {failure}" for failure in evidence.failures)
    yield from _writes(evidence)
    yield from _leases(evidence)
    yield from _once("watched event", [id for id, _, _ in evidence.events], evidence.watched)
    yield from _once("poke", [id for id, type, _ in evidence.events if type == "task.done"], evidence.poked)
    yield from (f"git differs: {file}" for file in evidence.notes if evidence.notes[file] != evidence.committed[file])
    if evidence.doctor != "No problems found.\n":
        yield f"doctor: {evidence.doctor}"
