"""A large folder moves in many short scripts. This is the replica's side of lua/clashes.lua and lua/moves.lua."""

import asyncio
from typing import Any

from hub.base.errors import Refusal
from hub.storage.database import Database
from hub.storage.scripts import Script

CARRY = Script("brain/carry")


class Moves:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._finishing = asyncio.Lock()

    async def carry(self) -> bool:
        """Carry a batch of files, if a folder is moving. Returns whether more are left."""
        return bool(await self._database.run(CARRY, {}))

    async def finish(self) -> None:
        # One caller at a time, or many together would put all the batches in one pipeline and hold Redis up.
        async with self._finishing:
            while await self.carry():
                pass

    async def run(self, script: Script, arguments: dict[str, Any], *blobs: bytes) -> Any:
        """Run a script that may begin a folder's move or be refused by one, repeating it until it succeeds."""
        while True:
            try:
                return await self._database.run_raw(script, arguments, *blobs)
            except Refusal as refusal:
                if refusal.code == "move_unchecked":
                    arguments = arguments | {"checked": refusal.details["checked"]}
                elif refusal.code == "folder_moving":
                    await self.finish()
                else:
                    raise
