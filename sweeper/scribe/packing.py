"""Packs the repo as it grows.

Git first stores each version of a file whole, so a line added to a large note costs as much as the note. Packing keeps
only the differences. `git gc --auto` counts objects and not their bytes, so it would let gigabytes pile up first.
"""

import asyncio
import shutil
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from hub.base.process import logger
from sweeper.scribe.background import run_git
from sweeper.scribe.history import CannotWrite, History

# Any one of these starts a packing.
LOOSE_BYTES = 16 * 2**20
LOOSE_OBJECTS = 2000
NEW_PACKS = 16

CHECK_S = 1
RETRY_S = 60
# Far longer than a packing takes. One that was cut short would start from nothing, with more to do.
TIMEOUT_S = 6 * 3600
ABANDONED_S = 24 * 3600


class Packer:
    def __init__(self, folder: Path, history: History, let_go: Callable[[], Awaitable[None]]) -> None:
        """`let_go` closes the packs that the scribe has open, since a deleted file uses disk space until then."""
        self._folder = folder
        self._history = history
        self._let_go = let_go
        self._checked = ""
        self._packs = 0

    async def keep_packed(self) -> None:
        while True:
            try:
                await self._pack_if_due()
            except CannotWrite as failure:
                logger.warning("the brain's repo cannot be packed: %s", failure)
                await asyncio.sleep(RETRY_S)
            await asyncio.sleep(CHECK_S)

    async def _pack_if_due(self) -> None:
        if (head := self._history.head) != self._checked and self._is_due(await self._count()):
            await asyncio.to_thread(self._remove_leftovers)
            repack = ("repack", "-d", "-l", "-n", "--quiet", "--no-write-bitmap-index", "--window=4")
            # The first repack takes the new objects. It knows their paths, so it can find the versions of each file.
            await self._git(*repack)
            # The second joins the small packs and leaves the large ones alone, so its cost depends on what is new.
            await self._git(*repack, "--geometric=2")
            self._packs = (await self._count())["packs"]
            await self._let_go()
        self._checked = head

    def _is_due(self, counts: dict[str, int]) -> bool:
        has_much_loose = counts["size"] * 1024 >= LOOSE_BYTES or counts["count"] >= LOOSE_OBJECTS
        return has_much_loose or counts["packs"] >= self._packs + NEW_PACKS

    async def _count(self) -> dict[str, int]:
        rows = (row.split(": ", 1) for row in (await self._git("count-objects", "-v")).splitlines())
        return {name: int(value) for name, value in rows if value.isdigit()}

    def _remove_leftovers(self) -> None:
        """Remove the temporary files of a git that was killed."""
        for pattern in ("pack/tmp_*", "pack/.tmp-*", "tmp_objdir-*", "??/tmp_obj_*"):
            for place in (self._history.store / "objects").glob(pattern):
                with suppress(OSError):
                    if time.time() - place.stat().st_mtime > ABANDONED_S:
                        (shutil.rmtree if place.is_dir() else Path.unlink)(place)

    async def _git(self, *arguments: str) -> str:
        return await run_git(self._folder, *arguments, timeout_s=TIMEOUT_S)
