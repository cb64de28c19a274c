"""Converts a reference hub's mission. That hub stores whatever it is sent, so any field may need correcting."""

import json
import math
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from hub.backup.archive import Record
from hub.base.errors import CannotStart
from hub.base.settings import Settings
from hub.base.times import HOUR, from_iso
from hub.missions.models import Gate, Status, Verdict
from hub.missions.store import lifetimes

LEASED = ("claimed", "in_progress")
CLOSED = ("done", "failed", "discarded")
TOKEN = re.compile(r"[0-9a-f]{32}")


class Mender:
    """Reads the fields of one record, and reports each that it had to change."""

    def __init__(self, fields: Record, name: str, report: list[str], now: int) -> None:
        self.fields = fields
        self.now = now
        self._name = name
        self._report = report

    def mend(self, what: str) -> None:
        self._report.append(f"{self._name}: {what}")

    def text(self, field: str, default: str = "") -> str:
        if isinstance(value := self.fields.get(field), str | None):
            return value or default
        self.mend(f"its {field} was no text; kept as JSON")
        return json.dumps(value, ensure_ascii=False, indent=2 if field == "body" else None)

    def whole(self, field: str, default: int, least: int, most: int) -> int:
        given, value = self.fields.get(field, default), default
        with suppress(TypeError, ValueError, OverflowError):
            value = min(most, max(least, math.floor(float(given) + 0.5)))
        if value != given:
            self.mend(f"its {field} was {json.dumps(given)}; now {value}")
        return value

    def one_of(self, field: str, choices: tuple[str, ...], default: str) -> str:
        if (given := self.fields.get(field) or default) not in choices:
            self.mend(f"its {field} was {json.dumps(given)}; now {default}")
        return given if given in choices else default

    def time(self, field: str, default: int | None = None) -> int:
        with suppress(ValueError):
            return from_iso(self.text(field))
        self.mend(f"its {field} was no time; set afresh")
        return default or self.now

    def number(self, letter: str) -> int:
        if not (id := re.fullmatch(rf"{letter}-([1-9][0-9]{{0,11}})", self.text("id"))):
            raise CannotStart(f"state.json is damaged: {self._name} has no id of the form {letter}-<number>")
        return int(id[1])

    def objects(self, field: str) -> list[Record]:
        given = self.fields.get(field) or []
        kept = [entry for entry in given if isinstance(entry, dict)] if isinstance(given, list) else []
        if kept != given:
            self.mend(f"its {field} held something other than records; that is left out")
        return kept

    def inner(self, fields: Any) -> "Mender":
        return Mender(fields if isinstance(fields, dict) else {}, self._name, self._report, self.now)

    def each(self, field: str) -> list["Mender"]:
        return list(map(self.inner, self.objects(field)))

    def token(self, field: str) -> str:
        if TOKEN.fullmatch(token := self.text(field)):
            return token
        self.mend("lacked one of its links; that is made anew")
        return secrets.token_hex(16)


class Surroundings(NamedTuple):
    agents: dict[str, Record]
    project_key: Callable[..., int]
    settings: Settings

    def is_pooled(self, name: str) -> bool:
        return bool(self.agents.get(name, {}).get("kind") == "cowork")

    def is_judge(self, name: str) -> bool:
        return bool({"critic", "lead"} & set(self.agents.get(name, {}).get("capabilities", ())))


def mission(task: Mender, around: Surroundings) -> Record:
    log = [[line.time("ts"), line.text("by", "unknown"), line.text("note")] for line in task.each("log")]
    status, assignee = task.one_of("status", get_args(Status), "queued"), task.text("assignee")
    if status in LEASED and not assignee:
        task.mend(f"was {status} with no holder; back in the queue")
        log.append([task.now, "system", f"imported: was {status} with no holder; back to queue"])
        status = "queued"

    record = {
        "number": task.number("t"),
        "title": task.text("title", "(untitled)"),
        "status": status,
        "priority": task.whole("priority", 3, -1000, 1000),
        "project": around.project_key(task, is_open=status not in CLOSED),
        "gate": task.one_of("gate", get_args(Gate), "boss"),
        "created_by": task.text("created_by", "human"),
        "created_at": task.time("created_at"),
        "view_token": task.token("view_token"),
        "revision": 1,
    }
    if log:
        record["moved_at"] = log[-1][0]
    if assignee and status != "queued":
        record["assignee"] = assignee
    if status in LEASED:
        record["lease_until"] = task.time("lease_until", task.now + 2 * HOUR)
    if status == "queued" and (reserved := task.text("reserved_for")):
        record |= {"reserved_for": reserved, "reserved_at": (since := task.time("reserved_at"))}
        if around.is_pooled(reserved):
            record["lapses_at"] = since + lifetimes(around.settings)["reservation_ttl"]
    if status in ("review", "blocked"):
        record |= _parked(task, status, str(record["gate"]), log, around)

    holders = [by for _, by, note in log if str(note).startswith("claimed (lease")]
    holders += [assignee] if assignee and [assignee] != holders[-1:] else []
    earlier = sorted(map(str, set(holders) - set(holders[-1:])))
    if holders:
        record |= {"holder": holders[-1], "claims": len(holders)}
        record |= {"contested": True} if earlier else {}

    parts = {name: part for name, part in {"items": _items(task, log), "artifacts": _artifacts(task)}.items() if part}
    record |= {f"{name}_total": len(part) for name, part in parts.items()}
    return {"record": record, "body": task.text("body"), "log": log, "held": earlier, **parts}


def _parked(task: Mender, status: str, gate: str, log: list[list[Any]], around: Surroundings) -> Record:
    if status == "review":
        both = task.inner(task.fields.get("review_links"))
        links = {kind: task.inner(both.fields.get(kind)) for kind in ("approve", "sendback")}
    else:
        links = {"answer": task.inner(task.fields.get("answer_link"))}
    expiry = next(iter(links.values())).time("exp", task.now + lifetimes(around.settings)["link_ttl"])
    parked: Record = {"links": {kind: link.token("token") for kind, link in links.items()} | {"exp": expiry}}

    # Find the log line with the question or the critic's note. The call that parked the mission wrote that line and
    # made the links, so the links' expiry gives its time.
    parked_at = expiry - 7 * 24 * HOUR
    distances = [abs(line[0] - parked_at) for line in log]
    if min(distances, default=math.inf) < 1000:
        ask = len(log) - 1 - distances[::-1].index(min(distances))
        parked |= {"ask": ask + 1, "moved_at": log[ask][0]}
        if status == "review" and gate == "boss" and (log[ask][1] == "human" or around.is_judge(log[ask][1])):
            parked["cleared_by"] = log[ask][1]
    return parked | ({"require_review": True} if status == "review" and gate == "boss" else {})


def _items(task: Mender, log: list[list[Any]]) -> list[Record]:
    ruled_by = {
        id: by for _, by, note in log if note.startswith("verdicts:") for id in re.findall(r"[:·] (i\d+) ", note)
    }
    items = []
    for position, given in enumerate(task.each("items"), 1):
        item = {"id": f"i{position}", "title": given.text("title"), "body": given.text("body")}
        if given.text("id") != item["id"]:
            task.mend(f"its item {given.text('id')!r} is now {item['id']}")
        item["verdict"] = given.one_of("verdict", get_args(Verdict), "proposed")
        if comment := given.text("comment"):
            item["comment"] = comment
        if comment or item["verdict"] != "proposed":
            item["verdict_by"] = ruled_by.get(given.text("id"), "unknown")
        items.append(item)
    return items


def _artifacts(task: Mender) -> list[Record]:
    return [
        {"ts": given.time("ts"), "by": given.text("by", "unknown"), "url": given.text("url")}
        | ({"label": label} if (label := given.text("label")) else {})
        for given in task.each("artifacts")
    ]
