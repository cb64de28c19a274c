"""How the scribe takes turns with a person who runs git in the folder.

A `git commit` fails if the branch moves while its editor is open, so the scribe waits for it. A running git leaves two
signs: its lock files, and the file with the commit's message. Neither names its process, and both remain if that git is
killed. So the scribe looks for the process, and relies on the sign's age only if it has never seen one.

While it commits, the scribe holds the index's lock itself. Otherwise a person's commit could begin after the branch had
moved but before the files and the index had followed, and would undo the hub's writes.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hub.base.process import logger
from hub.brain.turn import take_turn
from sweeper.scribe.history import Busy, History
from sweeper.scribe.index import Index
from sweeper.scribe.processes import git_at_work

INDEX_LOCK, MESSAGE = "index.lock", "COMMIT_EDITMSG"
OURS = b"Bureau's scribe holds this lock. If it was killed, it removes the lock when it starts again.\n"

# How long a lock or a message file is respected when no git process can be seen.
MOMENT_S = 10  # A lock that git holds only while it writes.
HOOK_S = 120  # The lock of a commit that has not come to its message yet.
EDITOR_S = 3600  # The lock of a commit whose editor was opened.
MESSAGE_S = 600  # A message with no lock, which is also what a commit leaves when it is abandoned.


@dataclass
class _Sign:
    """A sign that git is running: one version of a lock file or of the commit message's file."""

    inode: int
    touched: float
    size: int
    noticed: float
    had_process: bool = False

    @property
    def age(self) -> float:
        # Use the monotonic clock too, or a clock that was set back would make the sign seem new for ever.
        return max(time.time() - self.touched, time.monotonic() - self.noticed)


class Locks:
    def __init__(self, root: Path, history: History, index: Index) -> None:
        self._root = root
        self._history = history
        self._index = index
        self._signs: dict[str, _Sign] = {}
        self._saw_editor = False

    @contextmanager
    def held(self, *, is_urgent: bool) -> Iterator[bool]:
        """Hold the index's lock. Raises Busy while a person's git is running.

        If `is_urgent`, it goes on instead of raising, and yields whether it has the lock.
        """
        with take_turn(self._history.store) as has_turn:
            if not (has_turn or is_urgent):
                raise Busy("`bureau git` is at work in the brain's folder; finish it or end it")
            with self._index_lock(is_urgent=is_urgent) as has_lock:
                yield has_lock

    @contextmanager
    def _index_lock(self, *, is_urgent: bool) -> Iterator[bool]:
        self._history.must_be_on_a_branch()
        lock = self._history.store / INDEX_LOCK
        with suppress(*[Busy] if is_urgent else []):
            self.must_be_free(is_about_to_commit=True)
        try:
            file = lock.open("xb")
        except FileExistsError:
            if not is_urgent:
                raise Busy(f"git has just taken .git/{INDEX_LOCK}") from None
            file = None
        try:
            if file:
                with file:
                    file.write(OURS)
            yield file is not None
        finally:
            if file:
                lock.unlink(missing_ok=True)

    def must_be_free(self, *, is_about_to_commit: bool = False) -> None:
        """Raises Busy while a person's git is at work, and removes the locks of one that is dead."""
        self._remove_our_own()
        names = (INDEX_LOCK, "HEAD.lock", f"{self._history.branch}.lock")
        locks = {name: sign for name in names if (sign := self._look(name))}
        message = self._unfinished_message()
        # While a person's commit runs its first hook, the staged files are the only sign of it.
        is_worth_a_search = locks or message or (is_about_to_commit and self._index.staged())
        if is_worth_a_search and (git := git_at_work(self._root)):
            for sign in locks.values():
                sign.had_process = True
            self._saw_editor = message is not None
            raise Busy(f"{git} is at work in the brain's folder; finish it or end it")
        # The editor may have saved the message again just before that git ended.
        if message and self._saw_editor:
            message.had_process = True
        self._saw_editor = False

        for name, sign in locks.items():
            self._must_be_dead(name, sign, self._patience(name, sign))
            if self._look(name) is sign:
                logger.warning("the scribe removes .git/%s, which a git that is gone left in the brain's folder", name)
                (self._history.store / name).unlink(missing_ok=True)
        if message and not message.had_process and self._index.staged():
            self._must_be_dead(MESSAGE, message, MESSAGE_S)

    def _remove_our_own(self) -> None:
        """Remove a lock left by a scribe that was killed.

        Only one scribe has the folder, so it cannot be a live one's.
        """
        with suppress(FileNotFoundError):
            if (lock := self._history.store / INDEX_LOCK).stat().st_size == len(OURS) and lock.read_bytes() == OURS:
                lock.unlink()

    def _look(self, name: str) -> _Sign | None:
        try:
            facts = os.stat(self._history.store / name)
        except FileNotFoundError:
            return None
        known = self._signs.get(name)
        if not known or (known.inode, known.touched) != (facts.st_ino, facts.st_mtime):
            self._signs[name] = _Sign(facts.st_ino, facts.st_mtime, facts.st_size, time.monotonic())
        return self._signs[name]

    def _unfinished_message(self) -> _Sign | None:
        """The message, if no commit has followed it and it may still be in an editor."""
        message = self._look(MESSAGE)
        if not message or message.had_process:
            return None
        moves = filter(None, map(self._look, ("logs/HEAD", self._history.branch)))
        if any(move.touched >= message.touched for move in moves):
            return None
        return message if self._saw_editor or message.age < MESSAGE_S else None

    def _patience(self, name: str, lock: _Sign) -> float:
        # A commit writes the new index into the lock, and only then runs its hooks and the editor.
        if name != INDEX_LOCK or not lock.size:
            return MOMENT_S
        message = self._look(MESSAGE)
        return EDITOR_S if message and message.touched >= lock.touched else HOOK_S

    def _must_be_dead(self, name: str, sign: _Sign, patience: float) -> None:
        if not sign.had_process and sign.age < patience:
            raise Busy(
                f"the brain's folder has .git/{name}, so git may be at work there, perhaps in another container. "
                f"Finish that command; if none is running, delete the file, or wait until it is {patience:g} s old"
            )
