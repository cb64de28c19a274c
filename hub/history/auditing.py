"""Makes the audit's rows: from the lines of missions' logs, from deletions, and from what scripts report themselves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from hub.access.callers import HUMAN, SYSTEM
from hub.history.digests import LEASED, is_sent_back
from hub.missions import views
from hub.missions.models import CLOSED

# A note, a title or a brief is cut to this many characters. The mission's log has all of it.
TEXT_LETTERS = 2000
TEXT_FIELDS = ("title", "body")

Row = dict[str, Any]

DECISIONS = {
    "done": "approved",
    "failed": "failed",
    "discarded": "discarded",
    "review": "passed_on",
    "queued": "answered",
}


class Subject(NamedTuple):
    """The mission that entries are about. It has no title once it has been deleted."""

    number: int
    project: int
    project_id: str
    title: str | None


def _cut(value: Any) -> Any:
    return value[:TEXT_LETTERS] + "…" if isinstance(value, str) and len(value) > TEXT_LETTERS else value


def _move(facts: dict[str, Any], by: str, holder: str) -> tuple[str, str] | None:
    """The kind and the action of a change of status; None for an agent's own progress, and for the hub's doing."""
    before, after = facts["from"], facts["to"]
    if by == SYSTEM or (after in LEASED and before in ("queued", *LEASED)):
        return None
    if before in CLOSED:
        return "decision", "reopened" if after not in CLOSED else DECISIONS[after]
    is_its_own_work = by == holder and by != HUMAN and before != "review"
    if is_its_own_work and after != "discarded":
        return None
    if by != holder and (before in LEASED or after == "blocked"):
        return "stop", {"blocked": "stopped", "queued": "taken_back"}.get(after) or DECISIONS[after]
    if is_sent_back(facts, by, holder):
        return "decision", "sent_back"
    return "decision", "released" if before in LEASED and after == "queued" else DECISIONS.get(after, "resumed")


def of_line(subject: Subject, position: int, line: list[Any], holder: str) -> Iterator[Row]:
    ts, by, note, _, facts = line
    found: list[tuple[str, str, dict[str, Any]]] = []
    if "changes" in facts:
        found.append(("edit", "edited", {"changes": views.log_line(line)["changes"]}))
    if "rulings" in facts:
        found.append(("decision", "ruled", {"changes": facts["rulings"]}))
    if "to" in facts and (move := _move(facts, by, holder)):
        found.append((*move, {"from": facts["from"], "to": facts["to"]}))
    for kind, action, said in found:
        texts = {"title": subject.title, "note": _cut(note)}
        for change in said.get("changes", ()):
            if change["field"] in TEXT_FIELDS:
                texts[f"{change['field']} change"] = {side: _cut(change.pop(side)) for side in ("old", "new")}
        # With its time, since a line that Redis lost is followed by another in the same position.
        source = f"{subject.number}-{position}-{ts}-{action}"
        yield _row(subject, source, ts, by, kind, action, said, None if subject.title is None else texts)


def of_deletion(subject: Subject, deleted: dict[str, Any]) -> Row:
    action, facts = "pruned" if "pruned" in deleted else "deleted", {"from": deleted["status"]}
    return _row(subject, f"{subject.number}-{deleted['ts']}", deleted["ts"], HUMAN, "deletion", action, facts, None)


def of_report(entry: dict[str, Any]) -> Row:
    """See `marks.audit` in sql/lua/marks.lua."""
    columns = {name: entry.get(name) for name in ("source", "ts", "actor", "kind", "action", "project", "project_id")}
    facts = {name: entry[name] for name in ("subject", "note", "changes") if name in entry}
    return columns | {"mission": None, "facts": orjson.dumps(facts), "texts": None}


def _row(
    subject: Subject, source: str, ts: int, by: str, kind: str, action: str, facts: Any, texts: dict[str, Any] | None
) -> Row:
    about = {"mission": subject.number, "project": subject.project, "project_id": subject.project_id}
    said = {"facts": orjson.dumps(facts), "texts": texts and orjson.dumps(texts)}
    return {"source": source, "ts": ts, "actor": by, "kind": kind, "action": action} | about | said
