"""A full-text index of the notes, in a temporary SQLite file that goes with the process. Used from one thread."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from hub.brain.models import Passage
from hub.brain.passages import fold, passages

SCHEMA = """
PRAGMA journal_mode = MEMORY;
CREATE TABLE files (path TEXT PRIMARY KEY, version INTEGER) WITHOUT ROWID;
CREATE TABLE passages (id INTEGER PRIMARY KEY, path TEXT, heading TEXT, text TEXT);
CREATE INDEX passages_by_path ON passages (path);
CREATE VIRTUAL TABLE words USING fts5 (path, heading, text, tokenize = "porter unicode61 categories 'L* N* M*'");
"""

BEST = """
SELECT passages.path, passages.heading, passages.text, score FROM passages JOIN (
    SELECT id, -bm25(words, 2, 4, 1) AS score FROM words JOIN passages ON id = words.rowid
    WHERE words MATCH ? AND is_seen(passages.path) ORDER BY score DESC LIMIT ?
) USING (id) ORDER BY score DESC
"""

QUERY_WORDS = 32


class Scope(NamedTuple):
    """The paths that start with one of `folders`, and all that start with none of `walled`."""

    folders: tuple[str, ...] = ()
    walled: tuple[str, ...] = ()

    def sees(self, path: str) -> bool:
        return path.startswith(self.folders) or not path.startswith(self.walled)


class Index:
    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(SCHEMA)

    def versions(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT path, version FROM files"))

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM files").fetchone()[0])

    def put(self, notes: Iterable[tuple[str, int, str]]) -> None:
        with self._db:
            for path, version, text in notes:
                self._forget(path)
                self._db.execute("INSERT INTO files VALUES (?, ?)", (path, version))
                for heading, passage in passages(path, text):
                    row = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (path, heading, passage))
                    self._db.execute(
                        "INSERT INTO words (rowid, path, heading, text) VALUES (?, ?, ?, ?)",
                        (row.lastrowid, fold(path.rpartition(".")[0]), fold(heading or ""), fold(passage)),
                    )

    def remove(self, paths: Iterable[str]) -> None:
        with self._db:
            for path in paths:
                self._forget(path)

    def best(self, query: str, count: int, scopes: list[Scope]) -> list[Passage]:
        self._db.create_function("is_seen", 1, lambda path: all(scope.sees(path) for scope in scopes))
        # Quoted, so that nothing a caller types is read as the engine's syntax.
        words = (fold(word).replace('"', " ").replace("\0", " ") for word in query.split()[:QUERY_WORDS])
        match = " OR ".join(f'"{word}"' for word in words)
        return [
            {"file": path, "heading": heading, "text": text, "score": float(f"{score:.4g}")}
            for path, heading, text, score in self._db.execute(BEST, (match or '""', count))
        ]

    def _forget(self, path: str) -> None:
        self._db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (path,))
        self._db.execute("DELETE FROM passages WHERE path = ?", (path,))
        self._db.execute("DELETE FROM files WHERE path = ?", (path,))
