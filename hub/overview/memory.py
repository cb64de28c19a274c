"""How full Redis is. `storage/lua/memory.lua` says what is refused when."""

from typing import Literal

from typing_extensions import TypedDict

from hub.storage.database import Database
from hub.storage.scripts import Script

READ = Script("overview/read_memory")


class Memory(TypedDict):
    used_bytes: int
    """How much memory Redis uses."""
    limit_bytes: int | None
    """Redis's `maxmemory`, or null if it has none."""
    state: Literal["ok", "filling", "no_new_work", "full"]
    """`filling` from 70% of the limit, `no_new_work` from 80%, and `full` from 90%."""


async def read_memory(database: Database) -> Memory:
    found = await database.run(READ, {})
    memory: Memory = {"used_bytes": found["used"], "limit_bytes": found["limit"] or None, "state": "ok"}
    if "warning" in (past := found["past"]):
        memory["state"] = "full" if "more" in past else "no_new_work" if "new" in past else "filling"
    return memory
