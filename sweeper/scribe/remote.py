"""Keeps the folder and its remote in step. A network may hang, so this runs beside the commits and never holds them up.

Two refs in the folder's repo remember how things stand with a branch: `refs/bureau/remote/<branch>` is what was last
fetched, and `refs/bureau/shared/<branch>` is the last commit that both sides were known to have.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from hub.base.process import logger
from sweeper.scribe import advice
from sweeper.scribe.background import run_git
from sweeper.scribe.history import Busy, CannotWrite, History
from sweeper.scribe.merge import Conflict

TRANSFER_S = 600
LISTING_S = 30
PAUSE_S = 1
LONGEST_PAUSE_S = 60
HEADS = "refs/heads/"
# During a conflict the hub's commits go to a branch with this suffix, so that they are safe and can be merged anywhere.
SIDE = "-bureau-unmerged"


class Remote:
    def __init__(self, folder: Path, url: str, fetch_s: float) -> None:
        self._folder = folder
        self._url = url
        self._fetch_s = fetch_s
        self._wanted = asyncio.Event()
        self._merged = asyncio.Event()
        self.problem: str | None = None

    async def starting_point(self, history: History) -> tuple[str, str] | None:
        """Fetch the remote's main branch, and give its name and commit. None if there is nothing to fetch."""
        default, heads = await self._list()
        # A bare repo's HEAD may name a branch that was never pushed.
        if (branch := next((name for name in (default, "main", *heads) if name in heads), None)) is None:
            return None
        commit = await self._fetch(history, branch, heads[branch])
        if branch + SIDE in heads:
            unmerged = await self._fetch(history, branch + SIDE, heads[branch + SIDE])
            if not await self._contains(commit, unmerged):
                commit = unmerged
        return HEADS + branch, commit

    def fetch_soon(self) -> asyncio.Event:
        """The event is set once what the remote has now is merged, or cannot be."""
        self._wanted.set()
        return self._merged

    async def keep_in_step(self, history: History, merge: Callable[[str], Awaitable[None]]) -> None:
        pushed, next_fetch = "", 0.0
        failing_since: float | None = None
        while True:
            if self._wanted.is_set() or history.head != pushed or time.monotonic() >= next_fetch:
                self._wanted.clear()
                merged, self._merged = self._merged, asyncio.Event()
                try:
                    pushed = await self._exchange(history, merge, merged)
                    failing_since, next_fetch, self.problem = None, time.monotonic() + self._fetch_s, None
                except Busy:
                    next_fetch = 0
                except CannotWrite as failure:
                    if self.problem != str(failure):
                        logger.warning("commits go on, but the remote is out of step: %s", failure)
                    failing_since, next_fetch, self.problem = failing_since or time.monotonic(), 0, str(failure)
                finally:
                    merged.set()
            # Pausing for as long as it has been failing doubles the pause each time.
            pause = time.monotonic() - failing_since if failing_since else 0
            with suppress(TimeoutError):
                async with asyncio.timeout(min(max(PAUSE_S, pause), LONGEST_PAUSE_S)):
                    await self._wanted.wait()

    async def _exchange(self, history: History, merge: Callable[[str], Awaitable[None]], merged: asyncio.Event) -> str:
        """Merge, and then push. Returns the commit that both sides now have."""
        branch = history.branch.removeprefix(HEADS)
        _, heads = await self._list()
        theirs = await self._fetch(history, branch, heads[branch]) if branch in heads else ""
        if theirs:
            try:
                await self._merge(history, merge, branch, theirs)
            except Conflict as conflict:
                raise CannotWrite(await self._hand_over(history.head, branch, conflict.paths)) from None
        merged.set()
        if history.branch != HEADS + branch:
            raise Busy("the folder has moved to another branch")
        if (head := history.head) != theirs:
            await self._git("push", "--quiet", "--", self._url, f"{head}:{HEADS}{branch}")
            await self._note_shared(history, branch, head)
        if side := heads.get(branch + SIDE):
            # Deleting the side branch is only tidying up, and a remote may forbid it.
            with suppress(CannotWrite):
                if await self._contains(head, side):
                    await self._git("push", "--quiet", "--", self._url, f":{HEADS}{branch}{SIDE}")
        return head

    async def _merge(self, history: History, merge: Callable[[str], Awaitable[None]], branch: str, theirs: str) -> None:
        # Read afresh, since a person may have followed the advice and the scribe not have noticed yet.
        ours, shared = await self._commit_of(HEADS + branch), await self._commit_of(_shared(branch))
        if ours and shared:
            we_have_it, they_have_it = [await self._contains(side, shared) for side in (ours, theirs)]
            if we_have_it and not they_have_it:
                raise CannotWrite(advice.remote_rewritten(self._folder, _fetched(branch), _shared(branch)))
            if they_have_it and not we_have_it:
                raise CannotWrite(advice.folder_rewritten(self._folder, branch, _shared(branch), theirs))
        if ours and not await self._git("merge-base", ours, theirs, may_be_false=True):
            raise CannotWrite(advice.unrelated(self._folder, _fetched(branch)))
        await merge(theirs)
        if theirs != shared:
            await self._note_shared(history, branch, theirs)

    async def _hand_over(self, head: str, branch: str, paths: list[str]) -> str:
        """Put the hub's side of a conflict where a person can reach it, and say what to do."""
        try:
            await self._git("push", "--quiet", "--", self._url, f"{head}:{HEADS}{branch}{SIDE}")
        except CannotWrite:
            return advice.conflict_in_the_folder(paths, self._folder, _fetched(branch))
        return advice.conflict_in_a_clone(paths, branch, branch + SIDE, self._folder, _fetched(branch))

    async def _list(self) -> tuple[str, dict[str, str]]:
        """The remote's default branch, and the commit of each of its branches."""
        listing = await self._git("ls-remote", "--symref", "--", self._url, "HEAD", f"{HEADS}*", timeout_s=LISTING_S)
        default = re.search(rf"^ref: {HEADS}(\S+)\tHEAD$", listing, re.MULTILINE)
        heads = re.findall(rf"^(\w+)\t{HEADS}(.+)$", listing, re.MULTILINE)
        return default[1] if default else "", {name: commit for commit, name in heads}

    async def _fetch(self, history: History, branch: str, listed: str) -> str:
        if await self._commit_of(ref := _fetched(branch)) == listed:
            return listed
        _unlock(history, ref)
        # FETCH_HEAD is left alone, since a person's `git pull` may be about to read it.
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        await self._git("fetch", *options, "--", self._url, f"+{HEADS}{branch}:{ref}")
        return await self._commit_of(ref)

    async def _note_shared(self, history: History, branch: str, commit: str) -> None:
        _unlock(history, _shared(branch))
        await self._git("update-ref", _shared(branch), commit)

    async def _commit_of(self, ref: str) -> str:
        return (await self._git("rev-parse", "--quiet", "--verify", ref, may_be_false=True)).strip()

    async def _contains(self, commit: str, ancestor: str) -> bool:
        return not await self._git("rev-list", "--max-count=1", ancestor, f"^{commit}", "--")

    async def _git(self, *arguments: str, timeout_s: float = TRANSFER_S, may_be_false: bool = False) -> str:
        return await run_git(self._folder, *arguments, timeout_s=timeout_s, may_be_false=may_be_false, url=self._url)


def _fetched(branch: str) -> str:
    return f"refs/bureau/remote/{branch}"


def _shared(branch: str) -> str:
    return f"refs/bureau/shared/{branch}"


def _unlock(history: History, ref: str) -> None:
    """Only the scribe writes these refs, so a lock on one was left by a git of its own that was killed."""
    (history.store / f"{ref}.lock").unlink(missing_ok=True)
