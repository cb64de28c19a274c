"""From format 2 to 3: agents get skills, and reviews get a queue. No mission's record changes."""

from typing import Any

from hub.storage.database import Database
from hub.storage.scripts import Script

AGENTS = Script("migrations/agents_to_3", kind="unchecked")
REVIEWS = Script("migrations/reviews_to_3", kind="unchecked")


async def _agents(database: Database, arguments: dict[str, Any]) -> None:
    await database.run(AGENTS, arguments)


async def _reviews(database: Database, arguments: dict[str, Any]) -> None:
    await database.run(REVIEWS, arguments)


STEPS = (_agents, _reviews)
