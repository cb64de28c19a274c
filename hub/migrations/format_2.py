"""From format 1 to 2: goals get a queue of their own, items and artifacts get lists, missions and pokes learn what they
point at, and rooms are listed under who opened them.
"""

from typing import Any

from hub.brain.paths import cited_images
from hub.storage.database import Database
from hub.storage.scripts import Script

POKES = Script("migrations/pokes_to_2", kind="unchecked")
ROOMS = Script("migrations/rooms_to_2", kind="unchecked")
ARTIFACTS = Script("migrations/artifacts_of_1", kind="unchecked")
MISSIONS = Script("migrations/missions_to_2", kind="unchecked")


async def _pokes(database: Database, arguments: dict[str, Any]) -> None:
    await database.run(POKES, arguments)


async def _rooms(database: Database, arguments: dict[str, Any]) -> None:
    await database.run(ROOMS, arguments)


async def _missions(database: Database, arguments: dict[str, Any]) -> None:
    batch = await database.run(ARTIFACTS, {"after": arguments["at"]["cursor"]})
    images = {
        number: [
            {"by": artifact["by"], "spellings": each} for artifact in artifacts for each in cited_images([artifact])
        ]
        for number, artifacts in batch["artifacts"].items()
    }
    await database.run(MISSIONS, arguments | {"last": batch["last"], "images": images})


STEPS = (_pokes, _rooms, _missions)
