"""Checks what the hub says of its past, from both stores, against what callers were told and what the logs say."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from loadtest.chaos.evidence import Evidence, once
from loadtest.chaos.revisiting import WORD
from loadtest.shapes import Json

CLOSED = ("done", "failed", "discarded")
STRETCHES = {"queued": "queued", "claimed": "working", "in_progress": "working", "blocked": "waiting"}
STATUS_AFTER = {"done": "done", "reopening": "queued", "note": None, "approval": "queued"}
# A replica may take this long to notice that the database is back.
RECOVERY_S = 6
# An outage this long in which the crew got nothing done has held up the queue.
LONG_OUTAGE_S = 5


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def _id(write: Json) -> str:
    return str(write["reply"]["task"]["id"])


def _moves(mission: Json) -> list[Json]:
    return [line for line in mission["log"] if "to" in line]


def _logs(evidence: Evidence) -> Iterator[str]:
    told = [f"{_id(each)} {each['mark']} {STATUS_AFTER[each['kind']]}" for each in evidence.writes(*STATUS_AFTER)]
    lines = [(id, line) for id, mission in evidence.missions.items() for line in mission["log"] if "/" in line["note"]]
    yield from once("log line", told, [f"{id} {line['note']} {line.get('to')}" for id, line in lines])
    for id, mission in evidence.missions.items():
        moves = _moves(mission)
        if ["queued", *(line["to"] for line in moves)] != [*(line["from"] for line in moves), mission["status"]]:
            yield f"a gap in the log: {id}"


def _times_done(evidence: Evidence) -> dict[str, list[tuple[float, float]]]:
    """When each mission was certainly done: from the reply that said so until a reopening was first sent."""
    reopened, spans = defaultdict(list), defaultdict(list)
    for write in evidence.writes("reopening"):
        reopened[_id(write)].append(write["began"])
    for write in evidence.writes("done"):
        end = min((began for began in reopened[_id(write)] if began >= write["ended"]), default=math.inf)
        spans[_id(write)].append((write["ended"], end))
    return spans


def _lists(evidence: Evidence) -> Iterator[str]:
    times_done = _times_done(evidence)
    filed = [(write["ended"], write["reply"]["task"]) for write in evidence.writes("create")]
    created_at = {task["id"]: seconds(task["created_at"]) for _, task in filed}
    for listed in evidence.lists:
        query, began, ended = listed["query"], listed["began"], listed["ended"]
        since, until = (seconds(query["since"]), seconds(query["until"])) if "since" in query else (0, math.inf)
        throughout = [
            task["id"]
            for known_at, task in filed
            if known_at < began
            and since <= created_at[task["id"]] < until
            and query.get("project") in (None, task["project"])
            and ("status" not in query or any(start < began and ended < end for start, end in times_done[task["id"]]))
        ]
        yield from (f"{problem}, in {query}" for problem in once("listed mission", throughout, listed["ids"]))
        numbers = [int(id.removeprefix("t-")) for id in listed["ids"]]
        if numbers != sorted(numbers, reverse=query["order"] == "newest"):
            yield f"out of order: {query}"


def _counts(evidence: Evidence) -> Iterator[str]:
    for project, counts in evidence.counts.items():
        held = Counter(each["status"] for each in evidence.missions.values() if project in ("", each["project"]))
        if Counter(counts) != held:
            yield f"counts differ: {project or 'the hub'} has {dict(held)}, and counts {counts}"


def _audit(evidence: Evidence) -> Iterator[str]:
    told = [f"{_id(write)} {write['mark']}" for write in evidence.writes("reopening")]
    audited = [f"{entry['subject']} {entry['note']}" for entry in evidence.audit if entry["action"] == "reopened"]
    yield from once("audited reopening", told, audited)


def _insights(evidence: Evidence) -> Iterator[str]:
    totals: Counter[str] = Counter()
    for mission in evidence.missions.values():
        since = seconds(mission["created_at"])
        for line in _moves(mission):
            if stretch := STRETCHES.get(line["from"]):
                totals[f"{stretch}_count"] += 1
                totals[f"{stretch}_ms"] += max(0, round((seconds(line["ts"]) - since) * 1000))
            totals[line["to"]] += 1
            since = seconds(line["ts"])
    for name, figure in evidence.insights.items():
        if figure != totals[name]:
            yield f"insights differ: {name} is {figure}, and {totals[name]} by the logs"


def _searches(evidence: Evidence) -> Iterator[str]:
    wanted = defaultdict(set, agent={_id(write) for write in evidence.writes("create")})
    for write in evidence.writes("note", "reopening"):
        wanted[WORD].add(_id(write))
        wanted[write["mark"]].add(_id(write))
    for q, ids in evidence.found.items():
        yield from (f"{problem}, for {q}" for problem in once("search result", wanted[q], ids))


def _met_a_closed_mission(refusal: Json, mission: Json) -> bool:
    """A late result may have, or the retry of a call that was carried out before and whose mission has closed since."""
    moves = [(seconds(line["ts"]), line["to"] in CLOSED) for line in _moves(mission)]
    before = [closes for at, closes in moves if at < refusal["began"]]
    was_closed = refusal["kind"] != "claim" and before[-1:] == [True]
    return was_closed or any(closes for at, closes in moves if refusal["began"] <= at < refusal["at"])


def _refusals(evidence: Evidence) -> Iterator[str]:
    for refusal in evidence.refusals:
        kind, at, mission = refusal["kind"], refusal["at"], evidence.missions.get(refusal["mission"])
        has_to_check_ids = kind == "create" and any(
            outage.redis_failed_over and outage.began < at < outage.ended + RECOVERY_S for outage in evidence.outages
        )
        if not (has_to_check_ids or (mission and _met_a_closed_mission(refusal, mission))):
            yield f"needed the database: {kind} {refusal['mission']}: {refusal['error']}"
    for outage in evidence.outages:
        is_long = outage.ended - outage.began > LONG_OUTAGE_S and not outage.redis_failed_over
        if is_long and not evidence.work_during(outage):
            yield "the queue stood still while the database was away"


def _movement(evidence: Evidence) -> Iterator[str]:
    closed = sum(mission["status"] in CLOSED for mission in evidence.missions.values())
    if evidence.left - evidence.returned != closed:
        yield f"did not leave: of {closed} closed missions, {evidence.left - evidence.returned} are out of Redis"
    # Redis counts the deletion of a mission that had left as a return.
    if evidence.returned <= sum(entry["kind"] == "deletion" for entry in evidence.audit):
        yield "untested: no mission returned to Redis"
    if not (evidence.writes("note") and evidence.writes("reopening") and any(each["ids"] for each in evidence.lists)):
        yield "untested: closed missions were not noted, reopened and listed"


def problems(evidence: Evidence) -> Iterator[str]:
    for check in (_logs, _lists, _counts, _audit, _insights, _searches, _refusals, _movement):
        yield from check(evidence)
