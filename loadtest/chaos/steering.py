"""Checks, from the logs and the events, that skills, pauses, approvals, attempts and claimed reviews were kept to."""

import re
from collections import Counter
from collections.abc import Iterator

from loadtest.chaos.crew import FAILING
from loadtest.chaos.evidence import Evidence, once
from loadtest.chaos.history import CLOSED, seconds
from loadtest.chaos.overseeing import APPROVING
from loadtest.shapes import Json

REVIEW_CLAIM = re.compile(r"claimed the review \(lease (.*)m\)")
# The hub's times are rounded down to this.
TICK_S = 0.001


def _lines(evidence: Evidence) -> list[tuple[Json, Json]]:
    return [(mission, line) for mission in evidence.missions.values() for line in mission["log"]]


def _skills(evidence: Evidence) -> Iterator[str]:
    """Every claim of the crew's is a pool claim."""
    for _, type, task in evidence.events:
        if type == "task.claimed":
            has = {skill.lower() for skill in evidence.skills[task["assignee"]]}
            if not has.issuperset(task.get("requires", ())):
                yield f"claimed without the skills: {task['id']} by {task['assignee']}"


def _pauses(evidence: Evidence) -> Iterator[str]:
    """A pause certainly holds from its acknowledgement until the resumption is first sent."""
    claims = [(seconds(line["ts"]), mission, line) for mission, line in _lines(evidence) if _is_a_claim(line)]
    for pause, resumption in zip(evidence.writes("pause"), evidence.writes("resumption"), strict=False):
        for at, mission, line in claims:
            if pause["ended"] < at < resumption["began"] - TICK_S and pause["mark"] in _pausable(mission, line):
                yield f"claimed under a pause: {mission['id']} by {line['by']}, of {pause['mark']}"


def _is_a_claim(line: Json) -> bool:
    """Of a mission or of a review."""
    return bool(line["note"].startswith("claimed"))


def _pausable(mission: Json, claim: Json) -> tuple[str, ...]:
    return "/api/hub", f"/api/projects/{mission['project']}", f"/api/agents/{claim['by']}"


def _approvals(evidence: Evidence) -> Iterator[str]:
    for id, mission in evidence.missions.items():
        for line in mission["log"] if mission.get("approve_first") else ():
            if line["note"].startswith(APPROVING):
                break
            if _is_a_claim(line):
                yield f"claimed before its approval: {id}"


def _attempts(evidence: Evidence) -> Iterator[str]:
    for id, mission in evidence.missions.items():
        failures = 0
        for line in mission["log"]:
            failures = 0 if line.get("from") in CLOSED else failures + line["note"].startswith(FAILING)
            if failures >= mission.get("max_attempts", 1) and line.get("to") in ("queued", "claimed"):
                yield f"too many attempts: {id}"


def _reviews(evidence: Evidence) -> Iterator[str]:
    """No critic here renews or releases a review, so each lease lasts until its time is up or the round is decided."""
    for id, mission in evidence.missions.items():
        critic, until = None, 0.0
        for line in mission["log"]:
            claim, at = REVIEW_CLAIM.fullmatch(line["note"]), seconds(line["ts"])
            if (claim or "to" in line) and line["by"] != critic and at < until - TICK_S:
                yield f"two critics: {id} by {critic} and {line['by']}"
            if claim:
                critic, until = line["by"], at + float(claim[1]) * 60
            elif "to" in line:
                critic, until = None, 0.0


def _writes(evidence: Evidence) -> Iterator[str]:
    lines = _lines(evidence)
    told = [write["mark"] for write in evidence.writes("failure")]
    yield from once("failure", told, [line["note"] for _, line in lines if line["note"].startswith(FAILING)])
    claimed = Counter((write["reply"]["task"]["id"], write["agent"]) for write in evidence.writes("review"))
    logged = Counter((mission["id"], line["by"]) for mission, line in lines if REVIEW_CLAIM.fullmatch(line["note"]))
    yield from (f"lost: the review of {id} by {critic}" for id, critic in claimed - logged)


def _coverage(evidence: Evidence) -> Iterator[str]:
    claimed = [write["reply"]["task"] for write in evidence.writes("claim")]
    for field in ("requires", "attempts", "approved_at"):
        if not any(task.get(field) for task in claimed):
            yield f"untested: no mission with {field} was claimed"
    yield from (f"untested: no {kind}" for kind in ("pause", "review") if not evidence.writes(kind))


def problems(evidence: Evidence) -> Iterator[str]:
    for check in (_skills, _pauses, _approvals, _attempts, _reviews, _writes, _coverage):
        yield from check(evidence)
