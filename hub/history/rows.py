"""The changes to the database that some missions lead to, gathered so that each table takes them in one statement."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, Table, bindparam, case

from hub.history.digests import Figures
from hub.sql import tables, words
from hub.sql.engines import insert
from hub.sql.tables import BLOCK, FIGURES, audit, blocks, documents, entries, figures, labels, missions
from hub.sql.words import PIECES

Row = dict[str, Any]


class Rows:
    def __init__(self) -> None:
        # Missions whose rows all go, and those of them whose text also goes from the audit.
        self.cleared: list[int] = []
        self.deleted: list[int] = []
        self.cleared_lists: list[Row] = []
        self.cleared_words: list[tuple[int, int]] = []

        self.projects: list[Row] = []
        self.missions: list[Row] = []
        self.documents: list[Row] = []
        self.entries: list[Row] = []
        # By number: all the labels of each mission whose labels have changed.
        self.labels: dict[int, list[str]] = {}
        self.words: dict[int, set[str]] = {}
        self.audit: list[Row] = []
        self.figures: Figures = Counter()

    def write(self, connection: Connection) -> None:
        self._clear(connection)
        _upsert(connection, tables.projects, self.projects)
        _upsert(connection, missions, self.missions)
        _upsert(connection, documents, self.documents)
        _upsert(connection, entries, self.entries)
        if rows := [{"number": number, "label": label} for number, own in self.labels.items() for label in own]:
            connection.execute(labels.insert(), rows)
        words.put(connection, self.words)
        add_to_audit(connection, self.audit)
        self._add_blocks(connection)
        self._add_figures(connection)

    def _clear(self, connection: Connection) -> None:
        if self.cleared:
            for table in (missions, documents, entries, labels):
                connection.execute(table.delete().where(table.c.number.in_(self.cleared)))
        if self.labels:
            connection.execute(labels.delete().where(labels.c.number.in_(self.labels)))
        if self.deleted:
            connection.execute(audit.update().where(audit.c.mission.in_(self.deleted)).values(texts=None))
        if self.cleared_lists:
            one_list = (entries.c.number == bindparam("of")) & (entries.c.list == bindparam("name"))
            connection.execute(entries.delete().where(one_list), self.cleared_lists)
        whole = [(number * PIECES, (number + 1) * PIECES - 1) for number in self.cleared]
        words.remove(connection, whole + self.cleared_words)

    def _add_blocks(self, connection: Connection) -> None:
        times: dict[int, list[int]] = {}
        for row in self.missions:
            times.setdefault(row["number"] // BLOCK, []).append(row["created_at"])
        if not times:
            return
        new = insert(connection, blocks)
        earliest, latest = new.excluded.earliest, new.excluded.latest
        wider = {
            "earliest": case((earliest < blocks.c.earliest, earliest), else_=blocks.c.earliest),
            "latest": case((latest > blocks.c.latest, latest), else_=blocks.c.latest),
        }
        rows = [{"block": block, "earliest": min(each), "latest": max(each)} for block, each in times.items()]
        connection.execute(new.on_conflict_do_update(index_elements=blocks.primary_key, set_=wider), rows)

    def _add_figures(self, connection: Connection) -> None:
        rows: dict[tuple[int, int, str], Row] = {}
        for (hour, project, agent, name), amount in self.figures.items():
            if amount:
                blank = {"hour": hour, "project": project, "agent": agent} | dict.fromkeys(FIGURES, 0)
                rows.setdefault((hour, project, agent), blank)[name] = amount
        if rows:
            new = insert(connection, figures)
            sums = {name: figures.c[name] + new.excluded[name] for name in FIGURES}
            connection.execute(
                new.on_conflict_do_update(index_elements=figures.primary_key, set_=sums), [*rows.values()]
            )


def _upsert(connection: Connection, table: Table, rows: list[Row]) -> None:
    if rows:
        new = insert(connection, table)
        values = {name: new.excluded[name] for name in rows[0] if not table.c[name].primary_key}
        connection.execute(new.on_conflict_do_update(index_elements=table.primary_key, set_=values), rows)


def add_to_audit(connection: Connection, rows: list[Row]) -> None:
    if rows:
        connection.execute(insert(connection, audit).on_conflict_do_nothing(index_elements=["source"]), rows)


def wipe(connection: Connection) -> None:
    """Drop a hub's history. The last ids stay, so that whichever hub comes next gives none of them again."""
    for table in (tables.projects, missions, documents, entries, labels, blocks, figures, audit, words.words):
        connection.execute(table.delete())
    connection.execute(tables.mark.update().values(identity=None, batch=0))
