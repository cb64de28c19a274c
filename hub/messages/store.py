import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from hub.access.callers import EVERYONE, HUMAN, Caller
from hub.base.faults import is_more_due
from hub.base.settings import Settings
from hub.base.times import DAY, iso
from hub.messages import addressees, models
from hub.messages.addressees import Addressee
from hub.messages.models import (
    BOSS_NAMES,
    PAGE_BYTES,
    UNREAD_COUNTED,
    Inbox,
    Message,
    Messages,
    NewMessage,
    Seen,
    Unread,
)
from hub.missions.models import mission_number
from hub.storage.database import Database
from hub.storage.scripts import Script

POST = Script("messages/post")
FIND = Script("messages/find")
READ = Script("messages/read")
UNREAD = Script("messages/unread")
READ_UNTIL = Script("messages/read_until")
MARK_READ = Script("messages/mark_read")
NAMES = Script("roster/names")
TRIM = Script("messages/trim")


class Inboxes:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._max_age = round(settings.message_retention_days * DAY)

    async def post(self, caller: Caller, new: NewMessage) -> tuple[Message, dict[str, str]]:
        """Returns the message, and a `warning` if it may not reach anyone."""
        sender = caller.named(new.sender, "from")
        to, warning = await self._addressee(caller, new.to or EVERYONE)
        message = {"from": sender, "to": to, "body": new.body}
        if new.task_id:
            message["task_id"] = new.task_id
        arguments: dict[str, Any] = {"message": message, "number": new.task_id and mission_number(new.task_id)}
        if sender == HUMAN:
            arguments["boss_names"] = BOSS_NAMES
        posted = models.message(await self._database.run(POST, caller.writing(sender) | arguments))
        return posted, {"warning": warning} if warning else {}

    async def _addressee(self, caller: Caller, given: str) -> Addressee:
        if found := addressees.special(given):
            return found
        names = [name async for batch in self._database.batches(NAMES, {"known": given, "after": 0}) for name in batch]
        if given in names:
            return Addressee(given)
        return await asyncio.to_thread(addressees.among, names, given, may_see_names=not caller.wall)

    async def read(self, caller: Caller, inbox: Inbox) -> Messages:
        point, wall = inbox.point(), caller.wall
        forward = "after_time" in point or "after_number" in point
        where = caller.reading() | {"name": wall.agent if wall else inbox.name, "count": inbox.limit + 1}
        if inbox.for_boss and not wall:
            where["only"] = BOSS_NAMES

        def is_wanted(message: dict[str, Any]) -> bool:
            if inbox.for_boss and not models.is_for_boss(message):
                return False
            addressed = inbox.name in (None, message["from"], message["to"]) or message["to"] == EVERYONE
            return addressed and (wall is None or models.is_within(wall, message))

        page: list[dict[str, Any]] = []
        size, more = 0, False
        async with aclosing(self._nearest_first(caller, where, point, forward)) as found:
            async for message in found:
                if not is_wanted(message):
                    continue
                size += len(message["body"].encode())
                if more := len(page) == inbox.limit or size > PAGE_BYTES:
                    break
                page.append(message)

        cursor = f"{'after' if forward else 'before'}-{page[-1]['ts']}" if more else None
        messages = list(map(models.message, page if forward else page[::-1]))
        return {"messages": messages, "more": forward and more, "next_cursor": cursor}

    async def unread(self, caller: Caller) -> Unread:
        """How many of the boss's messages are newer than the last that he marked as read."""
        read_until = await self._database.run(READ_UNTIL, caller.reading())
        count = 0
        async for batch in self._database.batches(UNREAD, {"names": BOSS_NAMES, "after": read_until}):
            if (count := count + len(batch)) > UNREAD_COUNTED:
                break
        return {
            "unread": min(count, UNREAD_COUNTED),
            "more": count > UNREAD_COUNTED,
            "read_until": iso(read_until) if read_until else None,
        }

    async def mark_read(self, caller: Caller, seen: Seen) -> None:
        await self._database.run(MARK_READ, caller.writing(None) | {"number": seen.number()})

    async def trim(self) -> bool:
        """Drop a batch of old messages. True if more are due."""
        return is_more_due(await self._database.run(TRIM, {"max_age": self._max_age}))

    async def _nearest_first(
        self, caller: Caller, where: dict[str, Any], point: dict[str, int], forward: bool
    ) -> AsyncGenerator[dict[str, Any]]:
        while True:
            numbers, start = await self._database.run(FIND, where | point), point
            is_the_end = len(numbers) < where["count"]
            while numbers:
                batch = await self._database.run(READ, caller.reading() | {"numbers": numbers})
                for message in batch["records"]:
                    point = {"after_time" if forward else "before_time": message["ts"]}
                    yield message
                numbers = numbers[numbers.index(batch["last"]) + 1 :]
            if is_the_end or point is start:
                return
