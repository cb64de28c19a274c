"""Search on one replica. Each search first indexes what has changed, so it misses no acknowledged write."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

from hub.access.callers import Caller
from hub.brain.index import Index, Scope
from hub.brain.models import Bookmark, Passage, Search
from hub.brain.store import Brain
from hub.projects.store import Projects
from hub.storage.database import Database

Result = TypeVar("Result")

NOTES_AT_ONCE = 100
LISTED_AT_ONCE = 500


class Searcher:
    def __init__(self, database: Database, brain: Brain, projects: Projects) -> None:
        self._database = database
        self._brain = brain
        self._projects = projects
        self._thread = ThreadPoolExecutor(1, "search")
        self._catching_up = asyncio.Lock()
        self._version = 0
        self._server: str | None = None

    @cached_property
    def _index(self) -> Index:
        return Index()

    async def search(self, caller: Caller, search: Search) -> list[Passage]:
        scopes = [Scope(caller.wall.folders, ("",))] if caller.wall else []
        if search.project:
            project = await self._projects.get(caller, search.project)
            entity = (f"entities/{project['entity']}/",) if "entity" in project else ()
            scopes.append(Scope((f"projects/{project['id']}/", *entity), ("projects/", "entities/")))
        async with self._catching_up:
            await self._catch_up()
        return await self._off_loop(self._index.best, search.q, search.k, scopes)

    async def _catch_up(self) -> None:
        while True:
            changed, total = await self._brain.changes(self._version, LISTED_AT_ONCE)
            # A file that has gone may have been moved, and then appears among the later changes.
            has_all = await self._take(changed)
            self._version = max(changed.values(), default=self._version)
            if has_all and len(changed) < LISTED_AT_ONCE:
                break
        # Deletions are not listed among the changes, and a failover may have lost some changes. A different count of
        # files or a different server reveals that.
        server = self._database.server_id
        if total != await self._off_loop(self._index.count) or server != self._server:
            await self._compare()
            self._server = server

    async def _compare(self) -> None:
        unseen, after = await self._off_loop(self._index.versions), 0
        while listed := (await self._brain.changes(after, LISTED_AT_ONCE))[0]:
            await self._take([path for path, version in listed.items() if unseen.pop(path, None) != version])
            after = max(listed.values())
        await self._off_loop(self._index.remove, unseen)
        self._version = after

    async def _take(self, paths: Iterable[str]) -> bool:
        """Index these files, with one batch of bytes in memory at a time. False if one of them has gone meanwhile."""
        unread: list[Bookmark] = await self._off_loop(self._index.bookmarks, paths)
        has_all = True
        while unread:
            tails = await self._brain.tails(unread[:NOTES_AT_ONCE])
            has_all &= all(tail.version for tail in tails)
            unread[: len(tails)] = map(Bookmark, await self._off_loop(self._index.put, tails))
        return has_all

    async def _off_loop(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
