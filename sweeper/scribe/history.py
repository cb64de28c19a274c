"""The brain's git history. Commits are made from bytes, so they need neither the folder's files nor git's index."""

import hashlib
import re
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple

from git import Git, GitCommandError

from hub.brain.models import Commit
from hub.times import iso

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
TRAILER = "Bureau-Write"
RECENT = 15
# Git holds a lock for moments. One that is older was left by a process that was killed.
STALE_LOCK_S = 3

CONFIG = {
    "safe.directory": "*",
    "core.fsync": "committed",
    "core.fsyncMethod": "batch",
    "core.fsmonitor": "false",
    "gc.autoDetach": "false",
    "i18n.logOutputEncoding": "UTF-8",
    "log.showSignature": "false",
}


class Blob(NamedTuple):
    """A version of a file. It has `data` unless git has it already."""

    mode: str
    id: str
    data: bytes | None = None


class Change(NamedTuple):
    author: str
    message: str
    seconds: int
    files: dict[str, Blob | None]
    entry: str | None = None


class CannotWrite(Exception):
    """Says what the scribe waits for."""


def git_environment(folder: Path) -> dict[str, str]:
    # Named outright: were .git to vanish, git would otherwise find the repo of a folder above.
    environment = {"GIT_DIR": str(folder / ".git"), "GIT_WORK_TREE": str(folder), "GIT_TERMINAL_PROMPT": "0"}
    for number, (key, value) in enumerate(CONFIG.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {"GIT_CONFIG_COUNT": str(len(CONFIG))}


class History:
    def __init__(self, folder: Path, lock: int) -> None:
        self._git = Git(folder)
        self._git.update_environment(**git_environment(folder))
        self._lock = lock
        if not (folder / ".git").is_file() and not (folder / ".git/objects").exists():
            self.run("init", "--quiet", "--initial-branch=main")
        self.store = Path(self.text("rev-parse", "--absolute-git-dir"))
        self.ignores_case = self.text("config", "--type=bool", "--default=false", "core.ignorecase") == "true"
        self._hash = self.text("rev-parse", "--show-object-format")
        self._empty_tree = hashlib.new(self._hash, b"tree 0\0").hexdigest()
        self.branch = ""
        self.head = ""
        self.tree: dict[str, Blob] = {}

    def close(self) -> None:
        self._git.clear_cache()

    def run(self, *arguments: str, stdin: BinaryIO | None = None, check: bool = True) -> bytes:
        # Git inherits the folder's lock, so after a kill -9 the next scribe waits until it has finished.
        return self._git.execute(
            ["git", *arguments],
            istream=stdin,
            with_exceptions=check,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            pass_fds=[self._lock],
        )

    def text(self, *arguments: str, check: bool = True) -> str:
        return self.run(*arguments, check=check).decode(errors="replace").strip()

    def fields(self, *arguments: str) -> list[str]:
        return self.run(*arguments).decode(errors="surrogateescape").split("\0")[:-1]

    def refresh(self) -> None:
        """Catch up with commits, ours or made by hand."""
        pointer = (self.store / "HEAD").read_text()
        if not pointer.startswith("ref: ") or (self.store / "MERGE_HEAD").exists():
            raise CannotWrite("the repo is in the middle of a merge or rebase, or on no branch; finish that")
        self.branch = self.text("symbolic-ref", "HEAD")
        head = self.text("rev-parse", "--quiet", "--verify", "HEAD", check=False)
        for path, blob in self.differences(self.head, head).items():
            if blob:
                self.tree[path] = blob
            else:
                del self.tree[path]
        self.head = head

    def differences(self, old: str, new: str) -> dict[str, Blob | None]:
        if old == new:
            return {}
        fields = self.fields("diff-tree", "-r", "-z", old or self._empty_tree, new or self._empty_tree)
        rows = zip((row.split() for row in fields[::2]), fields[1::2], strict=True)
        return {path: None if status == "D" else Blob(mode, id) for (_, mode, _, id, status), path in rows}

    def has(self, commit: str) -> bool:
        return bool(self.text("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", check=False))

    def entries_since(self, commit: str) -> list[str | None]:
        """For each commit that HEAD has and this one lacks, oldest first, the journal entry that it was made from."""
        if not self.head:
            return []
        messages = self.fields(
            "log", "-z", "--reverse", "--format=%B", self.head, *([f"^{commit}"] if commit else []), "--"
        )
        trailers = (re.search(rf"\n{TRAILER}: (\w+)\s*\Z", message[-100:]) for message in messages)
        return [trailer and trailer[1] for trailer in trailers]

    def recent(self) -> list[Commit]:
        if not self.head:
            return []
        rows = self.text("log", f"-{RECENT}", "--format=%h%x00%an%x00%at%x00%s", self.head, "--").split("\n")
        return [
            {"hash": hash, "author": author, "date": iso(int(seconds or 0) * 1000), "message": subject[:200]}
            for hash, author, seconds, subject in (row.split("\0") for row in rows)
        ]

    def blob(self, mode: str, data: bytes) -> Blob:
        return Blob(mode, hashlib.new(self._hash, b"blob %d\0%b" % (len(data), data)).hexdigest(), data)

    def stream(self, id: str) -> IO[bytes]:
        return self._git.stream_object_data(id)[3]  # type: ignore[return-value]

    def size(self, id: str) -> int:
        return self._git.get_object_header(id)[2]

    def commit(self, changes: Iterable[Change]) -> None:
        """One commit for each change; all of them or none. Fails if someone else commits meanwhile."""
        self.clear_stale_locks()
        with tempfile.TemporaryFile(dir=self.store) as script:
            for position, change in enumerate(changes):
                script.writelines(_commands(self.branch, change, parent="" if position else self.head))
            script.write(b"done\n")
            script.seek(0)
            self.run("fast-import", "--quiet", "--done", stdin=script)
        self.refresh()

    def reset_index(self) -> bool:
        """Make git's index match HEAD, for whoever runs git in the folder. False if it is locked."""
        self.clear_stale_locks()
        try:
            self.run("read-tree", "--reset", self.head or self._empty_tree)
        except GitCommandError:
            return False
        return True

    def clear_stale_locks(self) -> None:
        for name in ("index", "HEAD", self.branch):
            with suppress(FileNotFoundError):
                if abs(time.time() - (lock := self.store / f"{name}.lock").stat().st_mtime) > STALE_LOCK_S:
                    lock.unlink()


def _commands(branch: str, change: Change, parent: str) -> Iterator[bytes]:
    """A commit in the language of git fast-import, in which only a name and a path need escaping."""
    name = change.author.translate(str.maketrans("<>\n\0", "\u2039\u203a  "))
    mailbox = re.sub(r"[^\w.-]+", "-", name)
    message = change.message.replace("\0", "").strip() + (f"\n\n{TRAILER}: {change.entry}\n" if change.entry else "\n")
    yield f"commit {branch}\nauthor {name} <{mailbox}@bureau.local> {change.seconds} +0000\n".encode()
    yield f"committer Bureau <scribe@bureau.local> {int(time.time())} +0000\n".encode()
    yield _data(message.encode())
    if parent:
        yield f"from {parent}\n".encode()
    # Removals first, since a file may take the place of a folder.
    for path, blob in sorted(change.files.items(), key=lambda file: file[1] is not None):
        quoted = re.sub(rb'["\\\n]', lambda odd: b"\\%03o" % odd[0][0], path.encode(errors="surrogateescape"))
        if blob is None:
            yield b'D "%b"\n' % quoted
        elif blob.data is None:
            yield b'M %b %b "%b"\n' % (blob.mode.encode(), blob.id.encode(), quoted)
        else:
            yield b'M %b inline "%b"\n%b' % (blob.mode.encode(), quoted, _data(blob.data))


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)
