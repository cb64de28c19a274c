"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text, text

revision = "1"
down_revision = None

Number = BigInteger().with_variant(Integer, "sqlite")


def _table(name: str, keys: dict[str, Any], required: dict[Any, str], optional: dict[Any, str]) -> None:
    op.create_table(
        f"bureau_{name}",
        *(Column(key, type, primary_key=True, autoincrement=key == "id") for key, type in keys.items()),
        *(Column(column, type, nullable=False) for type, names in required.items() for column in names.split()),
        *(Column(column, type) for type, names in optional.items() for column in names.split()),
    )


def upgrade() -> None:
    _table("mark", {}, {Number: "batch last_mission last_project"}, {Text: "identity"})
    op.execute("INSERT INTO bureau_mark (batch, last_mission, last_project) VALUES (0, 0, 0)")

    _table(
        "missions",
        {"number": Number},
        {
            Number: "batch project created_at moved_at revision log_total size",
            Text: "status gate created_by view_token",
            Boolean: "left_for_later",
        },
        {Text: "assignee", Number: "parent"},
    )
    for column in ("status", "project", "assignee", "created_by", "parent"):
        op.create_index(f"bureau_missions_by_{column}", "bureau_missions", [column, "number"])
    op.create_index("bureau_missions_by_view_token", "bureau_missions", ["view_token"])
    for name, only in (("for_critics", text("gate = 'critic'")), ("left_for_later", text("left_for_later = true"))):
        op.create_index(
            f"bureau_missions_{name}", "bureau_missions", ["number"], sqlite_where=only, postgresql_where=only
        )

    _table(
        "documents",
        {"number": Number},
        {LargeBinary: "record held digest"},
        {LargeBinary: "images"},
    )
    _table("entries", {"number": Number, "list": Text, "stop": Number}, {Number: "start", LargeBinary: "content"}, {})
    _table("projects", {"key": Number}, {LargeBinary: "record"}, {})
    _table("labels", {"label": Text, "number": Number}, {}, {})
    op.create_index("bureau_labels_by_number", "bureau_labels", ["number"])
    _table("blocks", {"block": Number}, {Number: "earliest latest"}, {})
    _table(
        "figures",
        {"hour": Number, "project": Number, "agent": Text},
        {Number: "done failed send_backs queued_ms queued_count working_ms working_count waiting_ms waiting_count"},
        {},
    )

    _table(
        "audit",
        {"id": Number},
        {Number: "ts", Text: "source actor kind action", LargeBinary: "facts"},
        {Number: "project mission", Text: "project_id", LargeBinary: "texts"},
    )
    op.create_index("bureau_audit_by_source", "bureau_audit", ["source"], unique=True)
    op.create_index("bureau_audit_by_time", "bureau_audit", ["ts", "id"])
    for column in ("project", "actor", "kind", "mission"):
        op.create_index(f"bureau_audit_by_{column}", "bureau_audit", [column, "ts", "id"])

    # The hub splits and folds words itself, so that both engines find the same: see sql/words.py.
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE bureau_words USING fts5 (words, tokenize = ascii, detail = none, columnsize = 0)"
        )
    else:
        op.execute("CREATE TABLE bureau_words (rowid bigint PRIMARY KEY, words tsvector NOT NULL)")
        op.execute("CREATE INDEX bureau_words_by_word ON bureau_words USING gin (words)")
