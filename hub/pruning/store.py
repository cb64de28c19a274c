from typing import get_args

from hub.access.callers import HUMAN, Caller
from hub.base.times import DAY, from_iso, iso
from hub.missions.models import mission_number
from hub.pruning.models import Closed, Pruned, Pruning
from hub.storage.database import Database
from hub.storage.scripts import Script

DELETE = Script("pruning/delete")
PRUNE = Script("pruning/prune")

# One call looks at 10,000 closed missions.
BATCHES = 50
EXAMPLES = 10


class Pruner:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def delete(self, caller: Caller, id: str) -> None:
        await self._database.run(DELETE, caller.writing(HUMAN) | {"number": mission_number(id)})

    async def prune(self, caller: Caller, asked: Pruning) -> Pruned:
        """If this is cut off, the same call again finishes it."""
        statuses = asked.status or list(get_args(Closed))
        wanted = {
            "filter": {"status": statuses} | ({"project": asked.project} if asked.project else {}),
            "closed_before": asked.closed_before and from_iso(asked.closed_before),
            "older_than": round((asked.older_than_days or 0) * DAY),
            "after": asked.after(),
            "dry_run": asked.dry_run,
        }
        pruned: Pruned = {
            "dry_run": asked.dry_run,
            "closed_before": "",
            "counts": dict.fromkeys(statuses, 0),
            "examples": [],
            "kept": 0,
            "next_cursor": None,
        }
        for step in range(BATCHES):
            wanted["examples"] = EXAMPLES - len(pruned["examples"])
            batch = await self._database.run(PRUNE, caller.step(f"prune {step}").writing(HUMAN) | wanted)
            for status in statuses:
                pruned["counts"][status] += batch["counts"].get(status, 0)
            pruned["examples"] += (
                {"id": each["id"], "status": each["status"], "title": each["title"]} for each in batch["examples"]
            )
            pruned["kept"] += batch["kept"]
            pruned["closed_before"] = iso(batch["closed_before"])
            if "last" not in batch:
                return pruned
            wanted |= {"after": batch["last"], "closed_before": batch["closed_before"]}
        pruned["next_cursor"] = str(wanted["after"])
        return pruned
