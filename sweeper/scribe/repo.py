"""The scribe's work on disk, all on one thread: it commits journal entries and hand edits, and reads files back."""

import fcntl
import os
import re
import secrets
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path

from hub.access.callers import HUMAN
from hub.brain.journal import Entry
from hub.brain.models import FILE_LIMIT, as_utf8
from hub.brain.paths import MEDIA_TYPES, is_addressable, is_text, suffix
from sweeper.scribe.folder import Folder
from sweeper.scribe.history import FILE, LINK, PROGRAM, SUBMODULE, Blob, Change, History

INTAKE = "intake: files dropped or edited by hand"
LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\..*\.sw[a-p]|.*~|\.#.*|~\$.*|\._.*")
# How much content one round of commits holds in memory.
ROUND_BYTES = 32 * 1024 * 1024
# A file that a write is about to replace gets this long to finish being saved.
SAVING_S = 0.2


class Repo(ExitStack):
    """Raises BlockingIOError while another process has the folder."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        root.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            stack.callback(os.close, lock := os.open(root, os.O_RDONLY))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.history = History(root, lock)
            stack.callback(self.history.close)
            self._folder = Folder(root, self.history)
            self._missing: set[str] = set()
            self.is_untidy = True
            if not (name := self.history.store / "bureau-id").exists():
                name.write_text(secrets.token_hex(16))
            self.id = name.read_text()
            self.push(stack.pop_all())

    def tidy(self) -> None:
        """Bring the folder and git's index up to HEAD."""
        self.history.refresh()
        if self._folder.behind:
            self._folder.catch_up()
        self.is_untidy = not self.history.reset_index()

    def check_out(self, branch: str, commit: str) -> None:
        """Start an empty repo from a commit that was fetched."""
        self._folder.expect_changes(self.history.differences("", commit))
        self.history.run("symbolic-ref", "HEAD", branch)
        self.history.run("update-ref", branch, commit)
        self.tidy()

    def replay(self, entries: list[Entry]) -> None:
        """Commit the first of these entries, or more."""
        if entries[0].op == "move":
            self.take_in(quiet_s=0)
            changes = [self._move(entries[0])]
        else:
            writes = [_placed(entry) for entry in takewhile(lambda entry: entry.op != "move", entries)]
            paths = {entry.path for entry in writes}
            self._commit_edits(paths | set(filter(None, map(self._folder.obstacle, paths))), settle=True)
            changes = self._writes(writes)
        touched = {path for change in changes for path in change.files}
        parents = {str(parent) for path in touched for parent in Path(path).parents}
        self._folder.expect_changes(touched | (parents & self.history.tree.keys()))
        self.history.commit(changes)

    def take_in(self, quiet_s: float) -> list[str]:
        """Commit what was edited, dropped or deleted by hand and has been left alone for so long."""
        self.tidy()
        rows = self.history.fields("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
        paths = {row[3:] for row in rows if row[:2] != "??" or not LITTER.fullmatch(Path(row[3:]).name)}
        # Our own writes may keep a folder from ever being quiet, so a file that stays gone is taken as deleted.
        ready = {path for path in paths if path in self._missing or self._folder.age(path) >= quiet_s}
        self._missing = {row[3:] for row in rows if "D" in row[:2]} - ready
        return self._commit_edits(ready, settle=False)

    def served(self, paths: list[str]) -> list[tuple[str, bytes | None, str | None]]:
        """For the first path, or more: its content at HEAD, None if it is gone, and why it cannot be served."""
        found, size = [], 0
        for path in paths:
            content, problem = self._served(path)
            found.append((path, content, problem))
            if (size := size + len(content or b"")) > FILE_LIMIT:
                break
        return found

    def _served(self, path: str) -> tuple[bytes | None, str | None]:
        if (blob := self.history.tree.get(path)) is None:
            return None, None
        if blob.mode == LINK:
            return b"", "is a symbolic link, which the hub never follows; put the file itself in the folder"
        if blob.mode == SUBMODULE or suffix(path) not in MEDIA_TYPES:
            return b"", "is not a kind of file that the hub serves"
        if self.history.size(blob.id) > FILE_LIMIT:
            return b"", "is over the limit of 5 MiB; split it"
        data = self.history.stream(blob.id).read()
        try:
            return as_utf8(data) if is_text(path) else data, None
        except UnicodeDecodeError as error:
            return b"", f"is not UTF-8 (see byte {error.start}); save it as UTF-8"

    def _commit_edits(self, paths: Iterable[str], *, settle: bool) -> list[str]:
        committed: list[str] = []
        edits: dict[str, Blob | None] = {}
        size = 0
        for path in sorted(paths):
            try:
                if not self._folder.is_edited(path, found := self._folder.look(path)):
                    continue
                if settle and self._folder.age(path) < SAVING_S:
                    time.sleep(SAVING_S)
                    found = self._folder.look(path)
            except OSError as error:
                self._folder.complain(path, error)
                continue
            edits[path] = found
            committed.append(path)
            if (size := size + len((found and found.data) or b"")) > ROUND_BYTES:
                self._commit_intake(edits)
                edits, size = {}, 0
        self._commit_intake(edits)
        return committed

    def _commit_intake(self, edits: dict[str, Blob | None]) -> None:
        if edits:
            self.history.commit([Change(HUMAN, INTAKE, int(time.time()), edits)])
            self.tidy()

    def _writes(self, entries: list[Entry]) -> list[Change]:
        changes: list[Change] = []
        latest: dict[str, bytes] = {}
        size = 0
        for entry in entries:
            known, content = self.history.tree.get(entry.path), entry.content
            if entry.op == "append" and (kept := latest[entry.path] if entry.path in latest else self._text(known)):
                content = kept + b"\n" + content
            latest[entry.path] = content
            blob = self.history.blob(PROGRAM if known and known.mode == PROGRAM else FILE, content)
            files = {entry.path: None if entry.op == "delete" else blob}
            changes.append(Change(entry.author, entry.message, entry.ts // 1000, files, entry.id))
            if (size := size + len(content)) > ROUND_BYTES:
                break
        return changes

    def _text(self, blob: Blob | None) -> bytes:
        if blob is None or blob.mode in (LINK, SUBMODULE):
            return b""
        data = self.history.stream(blob.id).read()
        with suppress(UnicodeDecodeError):
            return as_utf8(data)
        return data

    def _move(self, entry: Entry) -> Change:
        moving = {path: blob for path, blob in self.history.tree.items() if path.startswith(entry.path)}
        files = dict.fromkeys(moving) | {
            entry.to + path.removeprefix(entry.path): blob for path, blob in moving.items()
        }
        return Change(entry.author, entry.message, entry.ts // 1000, files, entry.id)


def _placed(entry: Entry) -> Entry:
    """An entry whose path git would refuse is kept under another, rather than stop all that follow it."""
    return entry if entry.path and is_addressable(entry.path) else entry._replace(path=f"lost+found/{entry.id}.txt")
