from typing import Any

from hub.access.callers import EVERYONE, Caller
from hub.messages import models
from hub.messages.models import Inbox, Message, Messages, NewMessage
from hub.settings import Settings
from hub.storage.database import Database
from hub.storage.scripts import Script
from hub.times import DAY

POST = Script("messages/post")
FIND = Script("messages/find")
READ = Script("messages/read")
TRIM = Script("messages/trim")


class Mail:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._max_age = round(settings.message_retention_days * DAY)

    async def post(self, caller: Caller, new: NewMessage) -> Message:
        sender = caller.named(new.sender, "from")
        message = {"from": sender, "to": new.to or EVERYONE, "body": new.body}
        if new.task_id:
            message["task_id"] = new.task_id
        return models.message(await self._database.run(POST, caller.writing(sender) | {"message": message}))

    async def read(self, inbox: Inbox) -> Messages:
        point = inbox.point()
        forward = "after_time" in point or "after_number" in point
        found = await self._database.run(FIND, {"name": inbox.name, "count": inbox.limit + 1} | point)
        stored = await self._fetch(sorted(found[: inbox.limit]))
        cursor = None
        if stored and len(found) > inbox.limit:
            cursor = f"after-{stored[-1]['ts']}" if forward else f"before-{stored[0]['ts']}"
        return {"messages": list(map(models.message, stored)), "more": forward and bool(cursor), "next_cursor": cursor}

    async def trim(self) -> bool:
        """Drop a batch of old messages. True if more are due."""
        return bool(await self._database.run(TRIM, {"max_age": self._max_age}))

    async def _fetch(self, numbers: list[int]) -> list[dict[str, Any]]:
        stored: list[dict[str, Any]] = []
        while numbers:
            batch = await self._database.run(READ, {"numbers": numbers})
            stored += batch["records"]
            numbers = numbers[numbers.index(batch["last"]) + 1 :]
        return stored
