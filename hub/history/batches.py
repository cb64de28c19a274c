"""One batch of the copy: the missions that have changed, the audit's new entries, and the next steps of a walk."""

import logging
from typing import Any

import orjson
from sqlalchemy.ext.asyncio import AsyncConnection

from hub.base.errors import Refusal
from hub.history import auditing, transcribing
from hub.history.auditing import Subject
from hub.history.names import read_projects
from hub.history.rows import Rows
from hub.history.transcribing import Known, Transcriber
from hub.history.walks import Walks
from hub.missions.models import CLOSED
from hub.sql import words
from hub.sql.standing import Expected
from hub.storage.database import Database
from hub.storage.scripts import Script

READ = Script("history/read")

BATCH = 1000
# A batch ends once it has written this much.
BATCH_BYTES = 8 * 1024 * 1024
# The missions that are worked on together have at most about this much text, since their words are then in memory. No
# mission counts for more than the words that are read of it.
GROUP, GROUP_BYTES, COUNTED_BYTES = 250, 2 * 1024 * 1024, 256 * 1024

NO_WALK = {"after": 0, "last": 0, "fork": 0, "suspect": 0}

logger = logging.getLogger("bureau")


class Batch:
    """`taken` is the reply of lua/take.lua."""

    def __init__(
        self, database: Database, walks: Walks, connection: AsyncConnection, expected: Expected, taken: dict[str, Any]
    ) -> None:
        self._database, self._walks, self._connection = database, walks, connection
        self._expected, self._taken = expected, taken
        self._walk: dict[str, Any] = taken.get("walk", NO_WALK)
        self._transcriber = Transcriber(database, taken["batch"], self._write)
        self._project_ids: dict[int, str] = {}
        self._done: set[int] = set()
        self._closed: list[tuple[int, int]] = []
        self.has_left_some = False

    async def copy(self) -> dict[str, Any]:
        """Returns what lua/seal.lua needs to know of it."""
        walk, marked, audit = self._walk, self._taken["numbers"], self._taken["audit"]
        steps = range(walk["after"] + 1, min(walk["after"] + BATCH, walk["last"]) + 1)
        numbers = list(dict.fromkeys([*marked, *steps]))
        self._transcriber.rows.audit += map(auditing.of_report, audit)
        await self._copy_projects({entry["project"] for entry in audit if "project" in entry})
        has_room = True
        try:
            while numbers and self._transcriber.bytes < BATCH_BYTES:
                numbers = numbers[await self._copy_some(numbers[:GROUP]) :]
        except Refusal as refusal:
            # Missions are taken back only while Redis has room. What was copied lets others leave, which makes some.
            if refusal.code != "store_full":
                raise
            has_room = False
        await self._transcriber.flush()
        self.has_left_some = has_room and bool(numbers or "walk" in self._taken or BATCH in (len(marked), len(audit)))
        walked = next((number - 1 for number in steps if number not in self._done), steps.stop - 1)
        return {
            "numbers": [number for number in marked if number in self._done],
            "closed": self._closed,
            "audit": len(audit),
            "walked": walked if "walk" in self._taken else None,
        }

    async def _write(self, rows: Rows) -> None:
        await self._connection.run_sync(rows.write)

    async def _copy_projects(self, keys: set[int]) -> None:
        for key, project in (await read_projects(self._database, keys - self._project_ids.keys())).items():
            self._project_ids[key] = project["id"]
            self._transcriber.rows.projects.append({"key": key, "record": orjson.dumps(project)})

    async def _copy_some(self, numbers: list[int]) -> int:
        """Copy the first of these missions, and return how many."""
        known = await self._connection.run_sync(transcribing.known, numbers)
        trusted = {number: old for number, old in known.items() if old.batch > self._walk["suspect"]}
        wanted, size = [], 0
        for number in numbers:
            old = trusted.get(number)
            wanted.append([number, old.log_total, old.revision] if old else [number, 0, -1])
            if (size := size + min(old.size if old else 0, COUNTED_BYTES)) > GROUP_BYTES:
                break
        found = dict(zip(numbers, map(_parsed, await self._database.run_raw(READ, {"wanted": wanted})), strict=False))

        live = {number: read["record"] for number, read in found.items() if "record" in read}
        await self._copy_projects({record.get("project", 0) for record in live.values()})
        rows_of_words = [id for number in live.keys() & trusted.keys() for id in trusted[number].rows_of_words(number)]
        stored_words = await self._connection.run_sync(words.read, rows_of_words)

        for number, read in found.items():
            try:
                await self._copy_one(number, read, known.get(number), number in trusted, stored_words)
            except (LookupError, TypeError, ValueError) as error:
                logger.error("t-%d was passed over; run `bureau doctor`: %r", number, error)
            self._done.add(number)
        await self._transcriber.flush()
        return len(found)

    async def _copy_one(
        self,
        number: int,
        read: dict[str, Any],
        old: Known | None,
        is_trusted: bool,
        stored_words: dict[int, set[str]],
    ) -> None:
        transcriber, walk = self._transcriber, self._walk
        if "fault" in read:
            raise ValueError(read["fault"])
        if record := read.get("record"):
            if old and not is_trusted:
                transcribing.clear(transcriber.rows, number, old)
                if old.batch > walk["fork"] and (
                    old.revision > record["revision"] or old.log_total > read["log_total"]
                ):
                    subject = Subject(number, record["project"], self._project_ids[record["project"]], record["title"])
                    transcriber.rows.audit.append(
                        auditing.of_loss(subject, self._taken["batch"], old.digest.status, record["status"])
                    )
            changed_at = await transcriber.mission(
                read, old if is_trusted else None, self._project_ids[record["project"]], stored_words
            )
            if record["status"] in CLOSED:
                self._closed.append((number, changed_at))
        elif "deleted" in read:
            transcribing.clear(transcriber.rows, number, old)
            await transcriber.deletion(number, read, old if is_trusted else None)
        elif "stamp" in read:
            if walk.get("drops") and not old:
                transcribing.clear(transcriber.rows, number, None)
            if not (old and old.batch == read["stamp"]):
                await self._walks.take_back(number, self._expected, drops=bool(walk.get("drops")))
        elif old and old.batch <= walk["fork"]:
            transcribing.clear(transcriber.rows, number, old)
            transcriber.rows.deleted.append(number)
        elif old:
            await self._walks.take_back(number, self._expected, drops=False)


def _parsed(text: bytes) -> dict[str, Any]:
    try:
        return dict(orjson.loads(text))
    except orjson.JSONDecodeError as error:
        return {"fault": str(error)}
