"""Git work that may take long, or hang on a network. It runs beside the commits and never holds them up."""

import asyncio
import re
from pathlib import Path

from hub.process import logger
from sweeper.scribe.background import run_git
from sweeper.scribe.history import CannotWrite, History

TIMEOUT_S = 600
PUSH_PAUSE_S = 1
LONGEST_PAUSE_S = 60
REPACK_S = 600


class Remote:
    def __init__(self, folder: Path, url: str | None) -> None:
        self._folder = folder
        self._url = url
        self.problem: str | None = None

    async def fetch(self) -> tuple[str, str] | None:
        """Fetch the remote's main branch, and give its name and commit. None if there is nothing to fetch."""
        if self._url is None:
            return None
        listing = await self._git("ls-remote", "--symref", "--", self._url, "HEAD", "refs/heads/*")
        branches = re.findall(r"^\w+\t(refs/heads/.+)$", listing, re.MULTILINE)
        # A bare repo's HEAD may name a branch that was never pushed.
        wanted = [*re.findall(r"^ref: (\S+)\tHEAD$", listing, re.MULTILINE), "refs/heads/main", *branches]
        if (branch := next((name for name in wanted if name in branches), None)) is None:
            return None
        await self._git("fetch", "--quiet", "--", self._url, branch)
        return branch, (await self._git("rev-parse", "FETCH_HEAD")).strip()

    async def keep_pushed(self, history: History) -> None:
        pushed, pause = "", PUSH_PAUSE_S
        while True:
            if self._url and (head := history.head) not in (pushed, ""):
                try:
                    await self._git("push", "--quiet", "--", self._url, f"{head}:{history.branch}")
                    pushed, pause, self.problem = head, PUSH_PAUSE_S, None
                except CannotWrite as failure:
                    if self.problem is None:
                        logger.warning("%s; commits go on, and the push is retried", failure)
                    pause, self.problem = min(LONGEST_PAUSE_S, pause * 2), str(failure)
            await asyncio.sleep(pause)

    async def keep_packed(self) -> None:
        while True:
            await asyncio.sleep(REPACK_S)
            try:
                await self._git("gc", "--auto", "--quiet")
            except CannotWrite as failure:
                logger.warning("%s", failure)

    async def _git(self, *arguments: str) -> str:
        return await run_git(self._folder, *arguments, timeout_s=TIMEOUT_S)
