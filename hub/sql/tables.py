"""The history database's tables. `schema/versions/` makes and changes them, and a test holds the two to each other.

A mission is stored as an export holds it, in JSON texts. Those are bytes, since PostgreSQL's text cannot hold every
character that users' text can. Times are in milliseconds, and a project is named by its key.
"""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, text

metadata = MetaData()

# In SQLite, only an INTEGER primary key is the row's own id.
Number = BigInteger().with_variant(Integer, "sqlite")

FIGURES = (
    "done",
    "failed",
    "send_backs",
    "queued_ms",
    "queued_count",
    "working_ms",
    "working_count",
    "waiting_ms",
    "waiting_count",
)


def _key(name: str, type: Any = Number) -> Column[Any]:
    return Column(name, type, primary_key=True, autoincrement=False)


def _required(type: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, type, nullable=False) for name in names]


def _indexes(table: str, last: tuple[str, ...], *columns: str) -> list[Index]:
    return [Index(f"bureau_{table}_by_{column}", column, *last) for column in columns]


def _only(name: str, condition: str) -> Index:
    return Index(name, "number", sqlite_where=text(condition), postgresql_where=text(condition))


# One row: whose history this is, the last batch that it has, and the highest ids that it has seen.
mark = Table(
    "bureau_mark",
    metadata,
    Column("identity", Text),
    *_required(Number, "batch", "last_mission", "last_project"),
)

# What lists filter by. The rows are narrow, so that even a scan is quick.
missions = Table(
    "bureau_missions",
    metadata,
    _key("number"),
    # `size` is the bytes of all its texts.
    *_required(Number, "batch", "project", "created_at", "moved_at", "revision", "log_total", "size"),
    *_required(Text, "status", "gate", "created_by", "view_token"),
    *_required(Boolean, "left_for_later"),
    Column("assignee", Text),
    Column("parent", Number),
    *_indexes("missions", ("number",), "status", "project", "assignee", "created_by", "parent"),
    Index("bureau_missions_by_view_token", "view_token"),
    _only("bureau_missions_for_critics", "gate = 'critic'"),
    _only("bureau_missions_left_for_later", "left_for_later = true"),
)

documents = Table(
    "bureau_documents",
    metadata,
    _key("number"),
    # `digest` is what the copier remembers of the mission: see history/digests.py.
    *_required(LargeBinary, "record", "held", "digest"),
    Column("images", LargeBinary),
)

# A mission's lists, in pieces: each is a JSON list of the entries from `start` up to `stop`. Its brief and its
# result are the lists `body` and `result`, of one entry each, so that a change to the mission does not write them
# again.
entries = Table(
    "bureau_entries",
    metadata,
    _key("number"),
    _key("list", Text),
    _key("stop"),
    *_required(Number, "start"),
    *_required(LargeBinary, "content"),
)

# The record of each project that a mission or the audit names, without its repo. Only a recovery reads it.
projects = Table("bureau_projects", metadata, _key("key"), *_required(LargeBinary, "record"))

labels = Table(
    "bureau_labels", metadata, _key("label", Text), _key("number"), Index("bureau_labels_by_number", "number")
)

# When the missions in each block of numbers were filed. It turns a range of times into a range of numbers.
BLOCK = 1000
blocks = Table("bureau_blocks", metadata, _key("block"), *_required(Number, "earliest", "latest"))

# The sums of every mission's figures. `hour` counts from 1970, and `agent` is empty for none.
figures = Table(
    "bureau_figures", metadata, _key("hour"), _key("project"), _key("agent", Text), *_required(Number, *FIGURES)
)

audit = Table(
    "bureau_audit",
    metadata,
    Column("id", Number, primary_key=True),
    # What the entry was made from, so that it is stored once however often that is copied.
    Column("source", Text, nullable=False),
    *_required(Number, "ts"),
    *_required(Text, "actor", "kind", "action"),
    Column("project", Number),
    Column("project_id", Text),
    Column("mission", Number),
    # JSON: {subject?, from?, to?, changes?}, and apart from it the mission's text, which goes when the mission does.
    *_required(LargeBinary, "facts"),
    Column("texts", LargeBinary),
    Index("bureau_audit_by_source", "source", unique=True),
    Index("bureau_audit_by_time", "ts", "id"),
    *_indexes("audit", ("ts", "id"), "project", "actor", "kind", "mission"),
)
