import asyncio
import re
from collections.abc import Awaitable
from typing import Any, TypeVar, cast

from hub.access.callers import HUMAN, SYSTEM, Caller
from hub.base.errors import Refusal
from hub.brain.models import Search
from hub.brain.search import Searcher
from hub.missions.context.fitting import CONTEXT_BYTES, cut, fitted
from hub.missions.context.shapes import ArtifactLink, Context, Dependency, Goal, Remark
from hub.missions.models import CLOSED, ListPaging, mission_number
from hub.missions.store import Missions
from hub.missions.views import LogLine, Mission, says_something
from hub.projects.store import Projects

Part = TypeVar("Part")

PASSAGES = 5
MOST_REMARKS = 30
MOST_ARTIFACTS = 20
MOST_GOALS = 20
READ_AT_ONCE = 8
LAST_LINES = {"lines": 10, "bytes": 64 * 1024}

_HAND_OVER = re.compile(r"\s*waiting on:?\s*(review|boss approval)", re.IGNORECASE)
_BAR = re.compile(r"^#{1,6}[ \t]+bar\b[^\n]*\n(.*?)(?=^#{1,2}[ \t]|\Z)", re.IGNORECASE | re.MULTILINE | re.DOTALL)


def _kind(line: LogLine, judges: set[str], was_handed_over: bool) -> str | None:
    before, after = line.get("from"), line.get("to")
    if "attempt" in line or after == "failed":
        return "failed_attempt"
    if line["by"] == SYSTEM or not says_something(line["note"]):
        return None
    if after == "queued" and before in ("review", "blocked"):
        return "sent_back" if before == "review" or was_handed_over else "answer"
    if line["by"] in judges:
        return "note"
    return "question" if after == "blocked" and not _HAND_OVER.match(line["note"]) else None


def _remarks(mission: Mission) -> list[Remark]:
    """All of them. The boss's last send-back and the last answer are there even if the log's start was not read."""
    log = mission["log"]
    earlier = [line for line in (mission.get("boss_note"), mission.get("answer")) if line and line not in log]
    log = [*sorted({line["ts"]: line for line in earlier}.values(), key=lambda line: line["ts"]), *log]
    holders = {line["by"] for line in log if line.get("to") in ("claimed", "in_progress")}
    # The log does not say who is a critic, but shows who has acted as one.
    judges = {line["by"] for line in log if line.get("from") in ("review", "blocked")}
    judges, remarks, was_handed_over = judges - holders | {HUMAN}, list[Remark](), False
    for line in log:
        if kind := _kind(line, judges, was_handed_over):
            remarks.append({"ts": line["ts"], "by": line["by"], "kind": kind, "note": line["note"]})
        if line.get("to") == "blocked":
            was_handed_over = bool(_HAND_OVER.match(line["note"]))
    return remarks


def _goal(mission: Mission) -> Goal:
    bar = _BAR.search(mission["body"])
    body = mission["body"][: bar.start()] + mission["body"][bar.end() :] if bar else mission["body"]
    return {
        "id": mission["id"],
        "title": mission["title"],
        "body": body.strip(),
        "bar": bar[1].strip() if bar else None,
    }


class Briefer:
    def __init__(self, missions: Missions, projects: Projects, searcher: Searcher) -> None:
        self._missions = missions
        self._projects = projects
        self._searcher = searcher

    async def of_id(self, caller: Caller, id: str) -> Context:
        return await self._gather(caller, await self._missions.get(caller, id))

    async def of_claimed(self, caller: Caller, claimed: Mission) -> Context:
        """The claim has been made, so nothing that fails now may keep its caller from hearing of it."""
        has_its_log = len(claimed["log"]) == claimed["log_total"]
        longer = None if has_its_log else await _attempt(self._missions.get(caller, claimed["id"]), "", [])
        return await self._gather(caller, longer or claimed)

    async def _gather(self, caller: Caller, mission: Mission) -> Context:
        missing: list[str] = []
        goals: list[Goal] = []
        above = mission.get("parent")
        while above and len(goals) < MOST_GOALS:
            goal = await _attempt(self._missions.get(caller, above, LAST_LINES), above, missing)
            goals += [cut(_goal(goal), CONTEXT_BYTES)] if goal else []
            above = goal.get("parent") if goal else None

        dependencies: list[Dependency] = []
        ids = mission.get("depends_on", [])
        for start in range(0, len(ids), READ_AT_ONCE):
            reads = (_attempt(self._dependency(caller, id), id, missing) for id in ids[start : start + READ_AT_ONCE])
            dependencies += filter(None, await asyncio.gather(*reads))

        id, is_deleted = mission["project"], "project_deleted" in mission
        project: Any = None if is_deleted else await _attempt(self._projects.get(caller, id), id, [])
        search = Search(q=f"{mission['title']} {mission['body'][:500]}"[:500], project=id, k=PASSAGES)
        passages = None if is_deleted else await _attempt(self._searcher.search(caller, search), "brain", missing)
        remarks = _remarks(mission)
        context: Context = {
            "mission": {"id": mission["id"], "title": mission["title"], "body": mission["body"]},
            "project": {"id": id}
            | {name: project[name] for name in ("label", "repo", "entity") if name in (project or {})},
            "goals": goals,
            "dependencies": dependencies,
            "remarks": remarks[-MOST_REMARKS:],
            "passages": passages or [],
            "shortened": len(remarks) > MOST_REMARKS or len(mission["log"]) < mission["log_total"],
            "missing": sorted(missing),
        }
        return await asyncio.to_thread(fitted, context)

    async def _dependency(self, caller: Caller, id: str) -> Dependency:
        mission = await self._missions.get(caller, id, LAST_LINES)
        artifacts = mission.get("artifacts")
        if artifacts is None:
            total = (await self._missions.lists.page(caller, mission_number(id), "artifacts", ListPaging(limit=1)))[
                "total"
            ]
            last = ListPaging(limit=MOST_ARTIFACTS, cursor=str(max(0, total - MOST_ARTIFACTS)))
            artifacts = (await self._missions.lists.page(caller, mission_number(id), "artifacts", last))["artifacts"]
        links: list[ArtifactLink] = [
            {"label": each["label"], "url": each["url"]} for each in artifacts[-MOST_ARTIFACTS:]
        ]
        dependency: Dependency = {"id": id, "title": mission["title"], "status": mission["status"], "artifacts": links}
        reports = (line for line in mission["log"] if line["by"] == mission["assignee"] and line.get("from"))
        notes = [
            line["note"] for line in reports if says_something(line["note"]) and not _HAND_OVER.fullmatch(line["note"])
        ]
        if "result" in mission:
            dependency["result"] = mission["result"]
        if "result_outdated" in mission:
            dependency["result_outdated"] = True
        if notes and mission["status"] in CLOSED and ("result" not in mission or "result_outdated" in mission):
            dependency["note"] = notes[-1]
        return cast(Dependency, cut(dependency, CONTEXT_BYTES))


async def _attempt(read: Awaitable[Part], name: str, missing: list[str]) -> Part | None:
    try:
        return await read
    except Refusal:
        missing.append(name)
        return None
