"""Turns what has changed in one mission into rows."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Connection, select

from hub.history import auditing
from hub.history.auditing import Subject
from hub.history.digests import Digest
from hub.history.indexing import Indexing, is_left_for_later
from hub.history.rows import Rows
from hub.missions import whole
from hub.missions.models import ATTACHMENTS
from hub.sql.tables import documents, missions
from hub.sql.words import PIECES
from hub.storage.database import Database


class Known(NamedTuple):
    """What the database has of a mission."""

    batch: int
    revision: int
    log_total: int
    size: int
    held: bytes
    images: bytes | None
    digest: Digest

    def rows_of_words(self, number: int) -> set[int]:
        return {number * PIECES, number * PIECES + self.digest.last_row}


def known(connection: Connection, numbers: list[int]) -> dict[int, Known]:
    first = (missions.c[name] for name in ("number", "batch", "revision", "log_total", "size"))
    query = select(*first, documents.c.held, documents.c.images, documents.c.digest)
    rows = connection.execute(
        query.join(documents, documents.c.number == missions.c.number).where(missions.c.number.in_(numbers))
    )
    return {number: Known._make([*rest, Digest(**orjson.loads(digest))]) for number, *rest, digest in rows}


def clear(rows: Rows, number: int, old: Known | None) -> None:
    rows.cleared.append(number)
    rows.figures.subtract(old.digest.figures() if old else {})


class Transcriber:
    """Adds to `rows`, and writes them out whenever one mission alone has made them large."""

    def __init__(self, database: Database, batch: int, write: Callable[[Rows], Awaitable[None]]) -> None:
        self._database, self._batch, self._write = database, batch, write
        self.rows = Rows()
        self.bytes = 0

    async def flush(self) -> None:
        rows, self.rows = self.rows, Rows()
        await self._write(rows)

    async def mission(
        self, read: dict[str, Any], old: Known | None, project_id: str, stored_words: dict[int, set[str]]
    ) -> int:
        """`read` is from `whole.read` in missions/lua/whole.lua. Returns when the mission last changed."""
        record, number = read["record"], read["record"]["number"]
        changed_at = moved_at = record.get("moved_at", record["created_at"])
        digest = old.digest if old else Digest(record["project"], record["created_at"])
        figures_before, digest.project = digest.figures(), record["project"]
        indexing, brief_before = Indexing(number, digest, stored_words), digest.brief
        indexing.set_record(record, read.get("body"))

        if digest.brief != brief_before:
            digest.sizes["body"] = self._add(number, "body", 0, [read["body"]])
        if "result" in read:
            digest.sizes["result"] = self._add(number, "result", 0, [read["result"]])
        for kind in ATTACHMENTS:
            if "body" in read and f"{kind}_total" in record:
                # An item's verdict can change, so these lists are written afresh.
                self.rows.cleared_lists.append({"of": number, "name": kind})
                digest.sizes[kind] = 0
                async for start, batch in self._batches(
                    number, kind, read.get(kind, []), range(record[f"{kind}_total"])
                ):
                    digest.sizes[kind] += self._add(number, kind, start, batch)

        subject = Subject(number, record["project"], project_id, record["title"])
        log_total = old.log_total if old else 0
        async for start, batch in self._batches(number, "log", read["log"], range(log_total, read["log_total"])):
            self._read_lines(subject, digest, start, batch, record["gate"])
            indexing.add_notes([line[2] for line in batch])
            self._add_words(indexing)
            digest.sizes["log"] = digest.sizes.get("log", 0) + self._add(number, "log", start, batch)
            log_total, changed_at = start + len(batch), max(changed_at, batch[-1][0])
        self._add_words(indexing)
        digest.end_as(record)
        if digest.labels != record.get("labels", []):
            digest.labels = self.rows.labels[number] = record.get("labels", [])

        document = {
            "number": number,
            "record": orjson.dumps(record),
            "held": orjson.dumps(sorted(read["held"])) if "held" in read or not old else old.held,
            "images": orjson.dumps(read["images"]) if "images" in read else old and old.images,
            "digest": orjson.dumps(digest),
        }
        size = len(document["record"]) + len(document["images"] or b"") + sum(digest.sizes.values())
        row = {name: record[name] for name in ("number", "project", "created_at", "revision", "status", "gate")}
        row |= {name: record[name] for name in ("created_by", "view_token")}
        row |= {name: record.get(name) for name in ("assignee", "parent")}
        row |= {"batch": self._batch, "moved_at": moved_at, "log_total": log_total, "size": size}
        row["left_for_later"] = is_left_for_later(record)
        self.rows.documents.append(document)
        self.rows.missions.append(row)
        self.rows.figures.update(digest.figures())
        self.rows.figures.subtract(figures_before)
        return int(changed_at)

    async def deletion(self, number: int, read: dict[str, Any], old: Known | None) -> None:
        """The audit gets the lines that were never copied, without their text."""
        deleted = read["deleted"]
        subject = Subject(number, deleted["project"], deleted["project_id"], None)
        digest = Digest(subject.project, 0, old.digest.status, old.digest.holder) if old else Digest(subject.project, 0)
        span = range(old.log_total if old else 0, read["log_total"])
        async for start, batch in self._batches(number, "log", read["log"], span):
            self._read_lines(subject, digest, start, batch, deleted["gate"])
        self.rows.audit.append(auditing.of_deletion(subject, deleted))
        self.rows.deleted.append(number)

    async def _batches(
        self, number: int, name: str, begun: list[Any], span: range
    ) -> AsyncIterator[tuple[int, list[Any]]]:
        start = span.start
        async for batch in whole.batches(self._database, number, name, begun, span):
            if batch is not begun:
                await self.flush()
            yield start, batch
            start += len(batch)

    def _add(self, number: int, name: str, start: int, batch: list[Any]) -> int:
        content = orjson.dumps(batch)
        self.rows.entries.append(
            {"number": number, "list": name, "start": start, "stop": start + len(batch), "content": content}
        )
        self.bytes += len(content)
        return len(content)

    def _read_lines(self, subject: Subject, digest: Digest, start: int, lines: list[Any], gate: str) -> None:
        for position, line in enumerate(lines, start):
            if facts := len(line) > 4 and line[4]:
                self.rows.audit += auditing.of_line(subject, position, line, digest.holder)
                if "to" in facts:
                    digest.move(line[0], line[1], facts, gate)

    def _add_words(self, indexing: Indexing) -> None:
        self.rows.cleared_words += indexing.dropped
        self.rows.words |= indexing.changed
        indexing.dropped, indexing.changed = [], {}
