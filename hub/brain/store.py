"""The brain as callers use it. Redis holds the current files, so every replica reads a write at once."""

import asyncio
import time
from collections.abc import AsyncIterator
from itertools import product
from typing import Any

import orjson

from hub.access.callers import HUMAN, Caller
from hub.access.walls import Wall
from hub.base.errors import Refusal
from hub.base.paging import Page
from hub.base.settings import Settings
from hub.brain.links import WikiName
from hub.brain.models import (
    FILE_LIMIT,
    Bookmark,
    BrainStatus,
    Deletion,
    File,
    FileHistory,
    HistoryOf,
    Lookup,
    Named,
    Swept,
    Tail,
    Write,
    Written,
)
from hub.brain.moves import Moves
from hub.brain.paths import MEDIA_TYPES, is_text, spellings, suffix
from hub.storage.database import Database
from hub.storage.scripts import Script

WRITE = Script("brain/write")
DELETE = Script("brain/delete")
READ = Script("brain/read")
LIST = Script("brain/list")
FOLDERS = Script("brain/folders")
CHANGES = Script("brain/changes")
TAILS = Script("brain/tails")
STATUS = Script("brain/status")
ASK_SWEEP = Script("brain/ask_sweep")
AWAIT_SWEEP = Script("brain/await_sweep")
LOCATE = Script("brain/locate")
ASK_HISTORY = Script("brain/ask_history")
AWAIT_HISTORY = Script("brain/await_history")
RECOVER = Script("brain/recover")

# A call waits this long for the scribe to load the brain, as it must when everything starts together.
OPENING_S = 2
SWEEP_S = 50
HISTORY_S = 15
# A file's history waits this long for git to get the writes to it.
COMMIT_S = 2
# And, for a caller with a wall, this long for git to get the move of a folder.
MOVE_S = 10
POLL_S = 0.05


def limits(settings: Settings) -> dict[str, int]:
    """The arguments of every script that can write to the brain."""
    journal = round(settings.brain_journal_mb * 2**20)
    return {"limit": settings.brain_limit, "journal_limit": journal, "file_limit": FILE_LIMIT}


class Brain:
    def __init__(self, database: Database, settings: Settings, moves: Moves) -> None:
        self._database = database
        self.moves = moves
        self._limits = limits(settings)

    async def write(self, caller: Caller, write: Write) -> Written:
        author = caller.acting_as(write.author, "author") or "agent"
        if caller.wall:
            caller.wall.must_write(write.file)
        what = {
            "spellings": spellings(write.file),
            "author": author,
            "mode": write.mode,
            "message": write.message,
            "if_version": write.if_version,
        }
        written = orjson.loads(await self._run(WRITE, caller.writing(author) | self._limits | what, write.data()))
        return {"file": written["file"], "bytes": written["bytes"], "version": written["version"]}

    async def delete(self, caller: Caller, deletion: Deletion) -> None:
        what = {"spellings": spellings(deletion.file), "if_version": deletion.if_version}
        await self._run(DELETE, caller.writing(HUMAN) | what)

    async def read(self, path: str, wall: Wall | None = None) -> File:
        if wall:
            wall.must_read(path)
        spelt, version, data = await self._run(READ, {"spellings": spellings(path)})
        return File(spelt.decode(), version, data)

    def find(self, lookup: Lookup, wall: Wall | None = None) -> Page[str]:
        cursor = lookup.cursor or ""

        async def read(count: int) -> AsyncIterator[list[tuple[str, str]]]:
            for prefix in await self._prefixes(lookup.dir, wall):
                batch: dict[str, Any] = {"more": cursor < prefix or cursor.startswith(prefix), "last": cursor}
                while batch["more"]:
                    batch = orjson.loads(
                        await self._run(LIST, {"prefix": prefix, "after": batch["last"], "count": count})
                    )
                    yield [(path, path) for path in batch["records"] if suffix(path) in MEDIA_TYPES]

        return Page(read, lookup.limit)

    async def _prefixes(self, folder: str, wall: Wall | None) -> list[str]:
        """The path prefixes, in order, that cover a folder in all its spellings, as far as it is within the wall."""
        asked = [folder and f"{folder}/"]
        if not folder.isascii():
            asked = orjson.loads(await self._run(FOLDERS, {"spellings": spellings(asked[0])}))
        pairs = product(asked, wall.folders if wall else [""])
        # Where one folder holds the other, what they share is the inner one.
        return sorted(max(one, other, key=len) for one, other in pairs if one[: len(other)] == other[: len(one)])

    async def locate(self, caller: Caller, paths: list[str]) -> dict[str, tuple[str, int]]:
        """The present path and the version of each of these files that the caller can read."""
        found = orjson.loads(await self.moves.run(LOCATE, caller.reading() | {"files": list(map(spellings, paths))}))
        seen = caller.wall.folders if caller.wall else ""
        return {path: now for path, now in zip(paths, found, strict=True) if now and now[0].startswith(seen)}

    async def named(self, named: Named, wall: Wall | None) -> str | None:
        """The file that a wiki link means. It reads through the paths, a batch at a time."""
        name = WikiName(named.name, named.near)
        best: list[str] = []
        async for paths in self.find(Lookup(), wall).batches():
            best = sorted([*best, *filter(name.fits, paths)], key=name.distance)[:1]
        return best[0] if best else None

    async def history(self, caller: Caller, asked: HistoryOf) -> FileHistory:
        if caller.wall:
            caller.wall.must_read(asked.file)
        started = time.monotonic()
        what = {"spellings": spellings(asked.file), "limit": asked.limit + 1, "ttl": HISTORY_S * 1000}
        while True:
            waited = time.monotonic() - started
            patience = {"is_patient": waited < COMMIT_S, "waits_for_moves": waited < MOVE_S}
            if question := orjson.loads(await self._run(ASK_HISTORY, caller.writing(None) | what | patience)):
                break
            await asyncio.sleep(POLL_S)
        asked_for = {"ticket": question["ticket"], "file": question["file"]}
        while (answer := await self._database.run(AWAIT_HISTORY, caller.reading() | asked_for)) is None:
            if time.monotonic() > started + HISTORY_S:
                raise Refusal(503, "scribe_busy", "the scribe is busy; ask again shortly", may_have_happened=False)
            await asyncio.sleep(POLL_S)
        if answer["problem"]:
            raise Refusal(
                503, "no_history", f"the history cannot be read: {answer['problem']}", may_have_happened=False
            )
        changes, more = answer["changes"][: asked.limit], len(answer["changes"]) > asked.limit
        return {"file": question["file"], "changes": changes, "more": more, "pending": question["pending"]}

    async def changes(self, after: int, count: int) -> tuple[dict[str, int], int]:
        """The versions of files that changed after a version, oldest first, and how many files there are."""
        found = orjson.loads(await self._run(CHANGES, {"after": after, "count": count}))
        return dict(found["changed"]), found["total"]

    async def tails(self, bookmarks: list[Bookmark]) -> list[Tail]:
        """What a search index lacks of the first of these files, or of as many as make a batch of bytes."""
        found = await self._run(TAILS, {"bookmarks": [[*each, is_text(each.path)] for each in bookmarks]})
        return [Tail(each.path, *tail) for each, tail in zip(bookmarks, found, strict=False)]

    async def status(self) -> BrainStatus:
        status: BrainStatus = await self._database.run(STATUS, {}) | {"limit": self._limits["limit"]}
        return status

    async def sweep(self, caller: Caller) -> Swept:
        ticket = orjson.loads(await self._run(ASK_SWEEP, caller.writing(None)))
        deadline = time.monotonic() + SWEEP_S
        while (files := await self._database.run(AWAIT_SWEEP, {"ticket": ticket})) is None:
            if time.monotonic() > deadline:
                problem = (await self.status())["problem"]
                says = f"the sweep waits: {problem}" if problem else "the sweep goes on; ask again shortly"
                raise Refusal(503, "sweep_under_way", says, may_have_happened=True)
            await asyncio.sleep(POLL_S)
        files = [path for path in files if not caller.wall or path.startswith(caller.wall.folders)]
        return {"committed": len(files), "files": files}

    async def recover(self, caller: Caller) -> None:
        await self._database.run(RECOVER, caller.writing(None))

    async def _run(self, script: Script, arguments: dict[str, Any], *blobs: bytes) -> Any:
        deadline = time.monotonic() + OPENING_S
        while True:
            try:
                return await self.moves.run(script, arguments, *blobs)
            except Refusal as refusal:
                if refusal.code != "brain_closed" or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(POLL_S)
