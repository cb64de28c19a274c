"""A mission as callers see it. Clients read these with grep, so the order of the keys is part of the wire."""

from collections.abc import Iterable
from typing import Any, NotRequired, cast, get_args

from typing_extensions import TypedDict

from hub.base.times import iso
from hub.brain.paths import cited_image
from hub.missions.attention import NeedsBoss, needs_boss
from hub.missions.models import ATTACHMENTS, Gate, Status, Verdict
from hub.projects.proposals import Proposal, proposed


class Edit(TypedDict):
    field: str
    old: Any
    new: Any


LogLine = TypedDict(
    "LogLine",
    {
        "ts": str,
        "by": str,
        "note": str,
        "activity": NotRequired[str],
        "from": NotRequired[Status],
        "to": NotRequired[Status],
        "changes": NotRequired[list[Edit]],
    },
)


class Rewording(TypedDict):
    ts: str
    by: str


class Kept(TypedDict):
    id: str
    error: str


class Cascade(TypedDict):
    discarded: int
    kept_total: int
    kept: list[Kept]


class Action(TypedDict):
    name: str
    change: NotRequired[dict[str, Any]]
    needs_note: NotRequired[bool]


class CitedImage(TypedDict):
    file: str
    version: int | None


class Artifact(TypedDict):
    ts: str
    by: str
    label: str | None
    url: str
    image: NotRequired[CitedImage]


class Item(TypedDict):
    id: str
    title: str
    body: str
    verdict: Verdict
    comment: str | None
    verdict_by: NotRequired[str]


class Link(TypedDict):
    token: str
    exp: str


class ReviewLinks(TypedDict):
    approve: Link
    sendback: Link


class Mission(TypedDict):
    id: str
    title: str
    body: NotRequired[str]
    status: Status
    priority: int
    project: str
    gate: Gate
    created_by: str
    created_at: str
    assignee: str | None
    lease_until: str | None
    log: NotRequired[list[LogLine]]
    artifacts: NotRequired[list[Artifact]]
    view_token: str
    reserved_for: NotRequired[str]
    reserved_at: NotRequired[str]
    reservation_lapsed: NotRequired[bool]
    items: NotRequired[list[Item]]
    review_links: NotRequired[ReviewLinks]
    answer_link: NotRequired[Link]
    ask: NotRequired[LogLine]
    answer: NotRequired[LogLine]
    cites_images: NotRequired[bool]
    boss_note: NotRequired[LogLine]
    send_backs: NotRequired[int]
    undecided_items: NotRequired[int]
    needs_boss: NotRequired[NeedsBoss]
    cleared_by: NotRequired[str]
    brief_changed: NotRequired[Rewording]
    rounds: NotRequired[int]
    depends_on: NotRequired[list[str]]
    waiting_on: NotRequired[list[str]]
    failed_dependencies: NotRequired[list[str]]
    not_before: NotRequired[str]
    parent: NotRequired[str]
    children: NotRequired[dict[Status, int]]
    expiries: NotRequired[int]
    poisoned: NotRequired[bool]
    project_deleted: NotRequired[bool]
    status_since: str
    require_review: bool
    revision: int
    log_total: NotRequired[int]
    omitted: NotRequired[list[str]]
    proposal: NotRequired[Proposal]
    lease_id: NotRequired[str]


def _ids(numbers: Iterable[int]) -> list[str]:
    return [f"t-{number}" for number in numbers]


def _edit(stored: dict[str, Any]) -> Edit:
    def shown(value: Any) -> Any:
        match stored["field"]:
            case "depends_on":
                return _ids(value or ())
            case "parent" if value:
                return f"t-{value}"
            case "not_before" if value:
                return iso(value)
        return value

    return {"field": stored["field"], "old": shown(stored.get("old")), "new": shown(stored.get("new"))}


def log_line(stored: list[Any]) -> LogLine:
    line: LogLine = {"ts": iso(stored[0]), "by": stored[1], "note": stored[2]}
    if len(stored) > 3 and stored[3]:
        line["activity"] = stored[3]
    if len(stored) > 4:
        facts = stored[4]
        if "from" in facts:
            line["from"], line["to"] = facts["from"], facts["to"]
        if "changes" in facts:
            line["changes"] = list(map(_edit, facts["changes"]))
    return line


def action(stored: dict[str, Any]) -> Action:
    return cast(Action, {name: stored[name] for name in ("name", "change", "needs_note") if name in stored})


def artifact(stored: dict[str, Any], image_versions: dict[str, int]) -> Artifact:
    view: Artifact = {"ts": iso(stored["ts"]), "by": stored["by"], "label": stored.get("label"), "url": stored["url"]}
    if image_versions and (file := cited_image(stored["url"])) in image_versions:
        view["image"] = {"file": str(file), "version": image_versions[str(file)] or None}
    return view


def item(stored: dict[str, Any]) -> Item:
    view: Item = {
        "id": stored["id"],
        "title": stored["title"],
        "body": stored["body"],
        "verdict": stored["verdict"],
        "comment": stored.get("comment"),
    }
    if "verdict_by" in stored:
        view["verdict_by"] = stored["verdict_by"]
    return view


def _links(stored: dict[str, Any]) -> dict[str, Any]:
    link = {kind: {"token": token, "exp": iso(stored["exp"])} for kind, token in stored.items() if kind != "exp"}
    if "answer" in link:
        return {"answer_link": link["answer"]}
    return {"review_links": {"approve": link["approve"], "sendback": link["sendback"]}}


def mission(stored: dict[str, Any], *, with_links: bool) -> Mission:
    """Items and artifacts that were not read are named in `omitted`."""
    record = stored["record"]
    view = {
        "id": f"t-{record['number']}",
        "title": record["title"],
        "body": stored.get("body"),
        "status": record["status"],
        "priority": record["priority"],
        "project": stored["project"],
        "gate": record["gate"],
        "created_by": record["created_by"],
        "created_at": iso(record["created_at"]),
        "assignee": record.get("assignee"),
        "lease_until": iso(record["lease_until"]) if "lease_until" in record else None,
        "log": [log_line(line) for line in stored.get("log", ())],
        "artifacts": [artifact(each, stored.get("image_versions", {})) for each in stored.get("artifacts", ())],
        "view_token": record["view_token"],
    }
    if "reserved_for" in record:
        view["reserved_for"] = record["reserved_for"]
        view["reserved_at"] = iso(record["reserved_at"])
    if "lapsed" in record:
        view["reservation_lapsed"] = True
    if "items" in stored:
        view["items"] = list(map(item, stored["items"]))
    if with_links and "links" in record:
        view |= _links(record["links"])
    if "ask" in stored:
        view["ask"] = log_line(stored["ask"])
    if "answer" in stored:
        view["answer"] = log_line(stored["answer"])
    if "has_images" in record:
        view["cites_images"] = True
    if "boss_note" in stored:
        view["boss_note"] = log_line(stored["boss_note"])
    if "send_backs" in record:
        view["send_backs"] = record["send_backs"]
    if "undecided" in record:
        view["undecided_items"] = record["undecided"]
    if why := needs_boss(record):
        view["needs_boss"] = why
    if "cleared_by" in record:
        view["cleared_by"] = record["cleared_by"]
    if "reworded" in record:
        view["brief_changed"] = {"ts": iso(record["reworded"]["ts"]), "by": record["reworded"]["by"]}
    if "rounds" in record:
        view["rounds"] = record["rounds"]
    if "depends_on" in record:
        view |= {name: _ids(record.get(name, ())) for name in ("depends_on", "waiting_on")}
    if "failed_on" in record:
        view["failed_dependencies"] = _ids(record["failed_on"])
    if "not_before" in record:
        view["not_before"] = iso(record["not_before"])
    if "parent" in record:
        view["parent"] = f"t-{record['parent']}"
    if "children" in stored:
        view["children"] = {status: stored["children"][status] for status in get_args(Status)}
    if "expiries" in record:
        view["expiries"] = record["expiries"]
    if record.get("blocked_for") == "poisoned":
        view["poisoned"] = True
    if "project_deleted" in stored:
        view["project_deleted"] = True
    view["status_since"] = iso(record.get("moved_at", record["created_at"]))
    view["require_review"] = stored["require_review"]
    view["revision"] = stored.get("revision", record["revision"])
    view["log_total"] = stored.get("log_total")
    if omitted := [kind for kind in ATTACHMENTS if f"{kind}_total" in record and kind not in stored]:
        view["omitted"] = omitted
        if "artifacts" in omitted:
            del view["artifacts"]
    # Last, since it has an `id` of its own.
    if "body" in stored and (proposal := proposed(record["title"], stored["body"])):
        view["proposal"] = proposal
    return cast(Mission, view)


def summary(stored: dict[str, Any], *, with_links: bool) -> Mission:
    """The mission without its brief and log."""
    view: dict[str, Any] = dict(mission(stored, with_links=with_links))
    for field in ("body", "log", "log_total"):
        del view[field]
    return cast(Mission, view)


def event(stored: dict[str, Any], *, with_links: bool) -> dict[str, Any]:
    about = {name: stored["about"].get(name) for name in ("by", "prev_status", "note")}
    about |= {name: stored["about"][name] for name in ("activity", "shortened") if name in stored["about"]}
    return {**summary(stored, with_links=with_links), **about}
