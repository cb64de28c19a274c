from typing import Any, get_args

from sqlalchemy import Connection

from hub.access.callers import HUMAN, Caller
from hub.base.errors import Refusal
from hub.base.times import DAY, from_iso, iso
from hub.missions import narrowing
from hub.missions.archive import Archive, Loan
from hub.missions.listing import lend_leading
from hub.missions.models import mission_number
from hub.pruning.models import Closed, Pruned, Pruning
from hub.sql.standing import Standing
from hub.storage.scripts import Script

DELETE = Script("pruning/delete")
PRUNE = Script("pruning/prune")

# One call looks at 10,000 closed missions.
BATCHES = 50
EXAMPLES = 10


class Pruner:
    def __init__(self, archive: Archive, standing: Standing) -> None:
        self._archive = archive
        self._standing = standing

    async def delete(self, caller: Caller, id: str) -> None:
        await self._archive.read(DELETE, caller.writing(HUMAN) | {"number": mission_number(id)}, Loan())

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
            batch = await self._batch(caller.step(f"prune {step}").writing(HUMAN) | wanted)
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

    async def _batch(self, arguments: dict[str, Any]) -> Any:
        """Deleting needs only a mission's record, so archived ones are lent to the script, and not put back."""
        loan = Loan()
        try:
            return await self._archive.read(PRUNE, arguments, loan)
        except Refusal as refusal:
            if refusal.code != "some_archived":
                raise
            question = refusal.details["question"]
        cut_off = {"closed_before": question["closed_before"]}

        def choose(connection: Connection) -> dict[str, Any]:
            filter, count = arguments["filter"] | cut_off, question["count"]
            numbers = narrowing.merged(connection, filter, question, arguments["after"], count, newest_first=False)
            some = lend_leading(connection, loan, numbers, set(question["live"]), with_lists=False)
            return {"numbers": some, "more": len(some) < len(numbers)}

        chosen = await self._standing.read(question["expected"], choose, {"numbers": []})
        return await self._archive.read(PRUNE, arguments | cut_off | chosen, loan)
