"""The scribe: the one sweeper that has the brain's folder.

It commits the journal's writes to git, and loads git's other changes into Redis. All state between passes is in Redis
and in git, so a pass after a crash needs no special handling.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from git import GitCommandError
from prometheus_client import Counter

from hub.base.errors import Refusal, Unavailable
from hub.base.process import logger, repeat, together
from hub.base.settings import Settings
from hub.brain.journal import Journal, Work
from hub.brain.models import Lookup
from hub.brain.paths import is_addressable
from hub.brain.store import Brain
from hub.storage.database import Database
from sweeper.scribe import advice
from sweeper.scribe.file_history import FileHistory
from sweeper.scribe.history import Busy, CannotWrite
from sweeper.scribe.packing import Packer
from sweeper.scribe.remote import Remote
from sweeper.scribe.repo import Repo

Result = TypeVar("Result")

PASS_S = 0.1
RETRY_S = 1
SEAT_S = 8
# The periodic commit of hand edits skips a file that was changed this recently.
QUIET_S = 5
# A wait is reported once it has lasted this long.
REPORT_S = 1
# A sweep waits this long for the remote's commits, and then answers without them.
SWEEP_FETCH_S = 10
# Under steady writes the scribe rests for this many times as long as it has worked, up to a limit. It holds the index's
# lock while it commits, and a person's git would otherwise seldom find it free.
REST_RATIO = 4
LONGEST_REST_S = 1

COMMITS = Counter("bureau_scribe_commits", "Writes that this sweeper has committed.")

LOST_HISTORY = (
    "the repo in BUREAU_BRAIN_DIR lacks commit {commit:.12}, the last that the hub recorded. Put the right repo there; "
    "or, if it is lost, POST /api/knowledge/recover with the boss token to write the hub's files into this one"
)


class _Sweep(NamedTuple):
    """Sweeps that wait for a fetch."""

    tickets: list[str]
    fetched: asyncio.Event
    deadline: float


class Scribe:
    def __init__(self, database: Database, brain: Brain, settings: Settings) -> None:
        self._database = database
        self._brain = brain
        self._settings = settings
        self._thread = ThreadPoolExecutor(1, "scribe")
        url = settings.brain_remote
        self._remote = Remote(settings.brain_folder, url, settings.brain_intake_s) if url else None
        # Held during a pass and during a merge, since the branch must not move while a pass records it in Redis.
        self._branch = asyncio.Lock()
        self._sweep_waiting: _Sweep | None = None
        self._waits_for: str | None = None
        self._next_intake = 0.0
        self._complaint: str | None = None

    async def run(self) -> None:
        while True:
            try:
                await self._serve()
            except (BlockingIOError, Unavailable):
                pass
            except (CannotWrite, GitCommandError, OSError, ValueError, Refusal) as error:
                self._complain(_explained(error))
            await asyncio.sleep(RETRY_S)

    def _complain(self, complaint: str) -> None:
        if self._complaint != complaint:
            logger.warning("the scribe waits: %s", complaint)
            self._complaint = complaint

    async def _serve(self) -> None:
        self._repo = await self._on_disk(Repo, self._settings.brain_folder)
        self._journal = Journal(self._database, self._settings, self._repo.id)
        folder, history, problem = self._settings.brain_folder, self._repo.history, None
        try:
            await self._prepare()
            await self._hold_seat()
            await self._journal.refit()
            await together(
                self._work(),
                repeat(self._hold_seat, SEAT_S / 4),
                repeat(FileHistory(folder, history, self._journal).answer_next, PASS_S),
                Packer(folder, history, lambda: self._on_disk(history.close)).keep_packed(),
                *([self._remote.keep_in_step(history, self._merge)] if self._remote else []),
            )
        except (CannotWrite, GitCommandError, OSError) as error:
            problem = _explained(error)
            raise
        finally:
            with suppress(Refusal):
                await self._journal.hold_seat(0, problem=problem)
            await self._on_disk(self._repo.close)

    async def _prepare(self) -> None:
        await self._on_disk(self._repo.history.refresh)
        if self._remote and not self._repo.history.head:
            await together(self._fill(self._remote), self._report_slow_filling())
        await self._must_have((await self._journal.find_work()).commit)
        self._next_intake, self._sweep_waiting, self._waits_for = 0, None, None

    async def _fill(self, remote: Remote) -> None:
        """Fill an empty repo from the remote. The brain stays closed until this works.

        Starting empty would begin a history that cannot be merged with the remote's.
        """
        try:
            fetched = await remote.starting_point(self._repo.history)
        except CannotWrite as failure:
            raise CannotWrite(advice.cannot_fill(str(failure))) from None
        if fetched:
            await self._on_disk(self._repo.check_out, *fetched)

    async def _report_slow_filling(self) -> None:
        while True:
            await asyncio.sleep(REPORT_S)
            self._complain(problem := self._complaint or advice.cannot_fill("the fetch has not finished"))
            with suppress(Refusal):
                await self._journal.hold_seat(0, problem=problem)

    async def _must_have(self, commit: str | None) -> None:
        if commit and not await self._on_disk(self._repo.history.has, commit):
            raise CannotWrite(LOST_HISTORY.format(commit=commit))

    async def _hold_seat(self) -> bool:
        problems = {"problem": self._waits_for, "push_problem": self._remote and self._remote.problem}
        await self._journal.hold_seat(SEAT_S, ignores_case=self._repo.history.ignores_case, **problems)
        return False

    async def _merge(self, theirs: str) -> None:
        async with self._branch:
            try:
                await self._on_disk(self._repo.merge, theirs)
            except GitCommandError as error:
                raise CannotWrite(_explained(error)) from None

    async def _work(self) -> None:
        """Ends when Redis is unavailable, which frees the folder for an import."""
        last_free = time.monotonic()
        while True:
            try:
                async with self._branch:
                    has_more = await self._pass()
                last_free, waits_for = time.monotonic(), None
            except Busy as busy:
                has_more, waits_for = False, str(busy) if time.monotonic() - last_free > REPORT_S else None
            if waits_for != self._waits_for:
                self._waits_for = waits_for
                if waits_for:
                    self._complain(waits_for)
                await self._hold_seat()
            if not has_more:
                await asyncio.sleep(PASS_S)

    async def _pass(self) -> bool:
        work, started = await self._journal.find_work(), time.monotonic()
        # Once the journal is half full, stop waiting for a person's git. A commit left open in an editor will then
        # fail, which is better than refusing agents' writes.
        is_half_full = work.pending_bytes > self._settings.brain_journal_mb * 2**20 / 2
        self._repo.is_urgent = is_half_full and (self._repo.is_urgent or self._waits_for is not None)
        if not work.open:
            await self._hold_seat()
        if work.commit != self._repo.history.head:
            await self._account(work.commit)
            return True
        if work.open and (tickets := self._sweeps_due(work)):
            await self._sweep(work.pending, tickets)
            self._sweep_waiting = None
        elif time.monotonic() >= self._next_intake:
            is_new_folder = work.recovering or not work.open
            await self._on_disk(self._repo.take_in, 0 if is_new_folder else QUIET_S)
            self._next_intake = time.monotonic() + self._settings.brain_intake_s
        elif not (done := await self._advance(work)):
            if not work.open:
                await self._journal.open()
            await self._on_disk(self._repo.watch)
            self._complaint = None
            return False
        elif 0 < work.pending <= done and (await self._journal.find_work()).pending:
            await asyncio.sleep(min(LONGEST_REST_S, REST_RATIO * (time.monotonic() - started)))
        return True

    def _sweeps_due(self, work: Work) -> list[str]:
        """With a remote, a sweep waits for a fetch that began after it was asked for. Commits go on meanwhile."""
        if not (self._remote and work.tickets):
            return work.tickets
        if self._sweep_waiting is None:
            self._sweep_waiting = _Sweep(work.tickets, self._remote.fetch_soon(), time.monotonic() + SWEEP_FETCH_S)
        tickets, fetched, deadline = self._sweep_waiting
        return tickets if fetched.is_set() or time.monotonic() > deadline else []

    async def _advance(self, work: Work) -> int:
        """One round in each direction. Returns how many entries it committed, or else how many files it loaded."""
        committed = await self._replay() if work.pending else 0
        if not work.recovering:
            loaded = await self._load(work.stale)
            return committed or loaded
        if not work.pending:
            await self._journal.resave()
        return 1

    async def _replay(self) -> int:
        recorded = self._repo.history.head
        await self._on_disk(self._repo.history.refresh)
        if self._repo.history.head == recorded and (entries := await self._journal.entries(recorded)):
            await self._on_disk(self._repo.replay, entries)
        return max(1, await self._account(recorded))

    async def _account(self, recorded: str | None) -> int:
        """Bring Redis up to date with the commits after the recorded one.

        Returns how many journal entries they held.
        """
        history = self._repo.history
        acknowledged: list[tuple[str, str]] = []
        stale: set[str] = set()
        if recorded is None:
            stale = set(history.tree)
            if (await self._journal.find_work()).open:
                stale.update(await self._brain.find(Lookup()).all())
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

    async def _sweep(self, waiting: int, tickets: list[str]) -> None:
        while waiting > 0:
            waiting -= await self._replay()
        recorded = self._repo.history.head
        edited = await self._on_disk(self._repo.take_in, 0)
        await self._account(recorded)
        await self._load_all()
        await self._journal.refit()
        await self._load_all()
        await self._hold_seat()
        await self._journal.answer_sweeps(tickets, [path.encode(errors="replace").decode() for path in edited])

    async def _load_all(self) -> None:
        """Load the stale files from git.

        It gives up on a path that is written to nonstop, and later passes load that.
        """
        deadline = time.monotonic() + SEAT_S
        while (work := await self._journal.find_work()).stale and (not work.pending or time.monotonic() < deadline):
            await self._advance(work)

    async def _on_disk(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _explained(error: Exception) -> str:
    return " ".join(str(error).split())
