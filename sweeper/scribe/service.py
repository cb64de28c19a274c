"""The scribe: the one sweeper that has the brain's folder. It replays the journal into git, and loads back what else
git has gained.

Nothing is remembered between passes but in Redis and in git, so a pass after a crash is a pass like any other.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from git import GitCommandError
from prometheus_client import Counter

from hub.brain.journal import Agenda, Journal
from hub.brain.models import Lookup
from hub.brain.paths import is_addressable
from hub.errors import Refusal, Unavailable
from hub.process import logger, repeat, together
from hub.settings import Settings
from hub.stores import Stores
from sweeper.scribe.file_history import FileHistory
from sweeper.scribe.history import CannotWrite
from sweeper.scribe.remote import Remote
from sweeper.scribe.repo import Repo

Result = TypeVar("Result")

PASS_S = 0.1
RETRY_S = 1
SEAT_S = 8
# The timed intake leaves alone a file that was touched this recently.
QUIET_S = 5

COMMITS = Counter("bureau_scribe_commits", "Writes that this sweeper has committed.")

LOST_HISTORY = (
    "the repo in BUREAU_BRAIN_DIR lacks commit {commit:.12}, the last that the hub recorded. Put the right repo there; "
    "or, if it is lost, POST /api/knowledge/recover with the boss token to write the hub's files into this one"
)


class Scribe:
    def __init__(self, stores: Stores, settings: Settings) -> None:
        self._stores = stores
        self._settings = settings
        self._thread = ThreadPoolExecutor(1, "scribe")
        self._remote = Remote(settings.brain_folder, settings.brain_remote)
        self._next_intake = 0.0
        self._complaint: str | None = None

    async def run(self) -> None:
        while True:
            try:
                await self._serve()
            except (BlockingIOError, Unavailable):
                pass
            except (CannotWrite, GitCommandError, OSError, ValueError, Refusal) as error:
                if self._complaint != (complaint := _explained(error)):
                    logger.warning("the scribe waits: %s", complaint)
                    self._complaint = complaint
            await asyncio.sleep(RETRY_S)

    async def _serve(self) -> None:
        self._repo = await self._on_disk(Repo, self._settings.brain_folder)
        self._journal = Journal(self._stores.database, self._settings, self._repo.id)
        problem = None
        try:
            await self._prepare()
            await self._attend()
            await self._journal.refit()
            await together(
                self._work(),
                repeat(self._attend, SEAT_S / 4),
                repeat(FileHistory(self._settings.brain_folder, self._repo.history, self._journal).answer_next, PASS_S),
                self._remote.keep_packed(),
                self._remote.keep_pushed(self._repo.history),
            )
        except (CannotWrite, GitCommandError, OSError) as error:
            problem = _explained(error)
            raise
        finally:
            with suppress(Refusal):
                await self._journal.attend(0, problem=problem)
            await self._on_disk(self._repo.close)

    async def _prepare(self) -> None:
        await self._on_disk(self._repo.tidy)
        if not self._repo.history.head and (fetched := await self._remote.fetch()):
            await self._on_disk(self._repo.check_out, *fetched)
        await self._must_have((await self._journal.agenda()).commit)
        self._next_intake = 0

    async def _must_have(self, commit: str | None) -> None:
        if commit and not await self._on_disk(self._repo.history.has, commit):
            raise CannotWrite(LOST_HISTORY.format(commit=commit))

    async def _attend(self) -> bool:
        report = {"ignores_case": self._repo.history.ignores_case, "push_problem": self._remote.problem}
        await self._journal.attend(SEAT_S, **report)
        return False

    async def _work(self) -> None:
        """Ends when Redis is unavailable, which frees the folder for an import."""
        while True:
            if not await self._pass():
                await asyncio.sleep(PASS_S)

    async def _pass(self) -> bool:
        agenda = await self._journal.agenda()
        if not agenda.open:
            await self._attend()
        if agenda.commit != self._repo.history.head:
            await self._account(agenda.commit)
            return True
        if agenda.tickets and agenda.open:
            await self._sweep(agenda)
        elif time.monotonic() >= self._next_intake:
            is_new_folder = agenda.recovering or not agenda.open
            await self._on_disk(self._repo.take_in, 0 if is_new_folder else QUIET_S)
            self._next_intake = time.monotonic() + self._settings.brain_intake_s
            return True
        elif not await self._advance(agenda):
            if not agenda.open:
                await self._journal.open()
            if self._repo.is_untidy:
                await self._on_disk(self._repo.tidy)
            self._complaint = None
            return False
        return True

    async def _advance(self, agenda: Agenda) -> int:
        """One round in each direction. Returns how many entries it committed, or else how many files it loaded."""
        committed = await self._replay() if agenda.pending else 0
        if not agenda.recovering:
            loaded = await self._load(agenda.stale)
            return committed or loaded
        if not agenda.pending:
            await self._journal.resave()
        return 1

    async def _replay(self) -> int:
        recorded = self._repo.history.head
        await self._on_disk(self._repo.history.refresh)
        if self._repo.history.head == recorded and (entries := await self._journal.entries(recorded)):
            await self._on_disk(self._repo.replay, entries)
            await self._on_disk(self._repo.tidy)
        return max(1, await self._account(recorded))

    async def _account(self, recorded: str | None) -> int:
        """Account for the commits since the recorded one. Returns how many journal entries they held."""
        history = self._repo.history
        acknowledged: list[tuple[str, str]] = []
        stale: set[str] = set()
        if recorded is None:
            stale = set(history.tree)
            if (await self._journal.agenda()).open:
                stale.update(await self._stores.brain.find(Lookup()).all())
        else:
            await self._must_have(recorded)
            entries = await self._on_disk(history.entries_since, recorded)
            acknowledged = await self._journal.acknowledge(filter(None, entries))
            # Commits that are all plain writes hold nothing that Redis lacks.
            if not entries or len(entries) > sum(op != "move" for op, _ in acknowledged):
                stale = set(await self._on_disk(history.differences, recorded, history.head))
                stale.update(path for op, path in acknowledged if op != "move")
        await self._journal.record(history.head, await self._on_disk(history.recent), filter(is_addressable, stale))
        COMMITS.inc(len(acknowledged))
        return len(acknowledged)

    async def _load(self, stale: list[str]) -> int:
        files = await self._on_disk(self._repo.served, stale) if stale else []
        # Removals first, since they make room.
        files.sort(key=lambda file: file[1] is not None)
        return sum(await asyncio.gather(*(self._journal.load(*file) for file in files)))

    async def _sweep(self, agenda: Agenda) -> None:
        waiting = agenda.pending
        while waiting > 0:
            waiting -= await self._replay()
        recorded = self._repo.history.head
        edited = await self._on_disk(self._repo.take_in, 0)
        await self._account(recorded)
        await self._load_all()
        await self._journal.refit()
        await self._load_all()
        await self._journal.answer_sweeps(agenda.tickets, [path.encode(errors="replace").decode() for path in edited])

    async def _load_all(self) -> None:
        """Gives up on a path that is written to without a pause; later passes load it."""
        deadline = time.monotonic() + SEAT_S
        while (agenda := await self._journal.agenda()).stale and (not agenda.pending or time.monotonic() < deadline):
            await self._advance(agenda)

    async def _on_disk(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _explained(error: Exception) -> str:
    return " ".join(str(error).split())
