"""Works out the merge of the remote's commit with the folder's. It changes no file and no branch."""

import time
from collections import defaultdict
from typing import NamedTuple

from git import GitCommandError

from hub.access.callers import HUMAN
from hub.brain.models import FILE_LIMIT, as_utf8
from hub.brain.paths import is_text
from sweeper.scribe.history import FILE, PROGRAM, Blob, CannotWrite, Change, History, as_fields

MESSAGE = "merge: commits made on the remote"


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Merge(NamedTuple):
    theirs: str
    files: dict[str, Blob | None]
    is_fast_forward: bool

    def change(self) -> Change:
        return Change(HUMAN, MESSAGE, int(time.time()), self.files, merged=self.theirs)


def plan(history: History, theirs: str) -> Merge:
    """Raises Conflict if a person has to choose."""
    must_be_safe(history, theirs)
    if not history.head or history.contains(theirs, history.head):
        return Merge(theirs, history.differences(history.head, theirs), is_fast_forward=True)
    # A new file stays where it was put, even if the other side has moved everything else out of that folder.
    command = ("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "-z", "--no-messages")
    if not (output := as_fields(history.run(*command, history.head, theirs, check=False))):
        raise CannotWrite(f"git merge-tree failed. It needs git 2.38 or newer, and this is {history.text('version')}")
    tree, *rows = output
    sides: dict[str, list[Blob]] = defaultdict(list)
    for row in filter(None, rows):
        facts, path = row.split("\t", 1)
        mode, id, _ = facts.split()
        sides[path].append(Blob(mode, id))
    settled = {path: _with_appends(history, *blobs) if is_text(path) else None for path, blobs in sides.items()}
    if unsettled := [path for path, blob in settled.items() if blob is None]:
        raise Conflict(unsettled)
    return Merge(theirs, history.differences(history.head, tree) | settled, is_fast_forward=False)


def must_be_safe(history: History, commit: str) -> None:
    """Refuse a commit with a path that git would not check out, such as one into .git or out of the folder.

    The scribe writes the files itself, so git's own check would not otherwise run.
    """
    unused = history.store / "bureau-no-index"
    unused.with_suffix(".lock").unlink(missing_ok=True)
    try:
        history.run("-c", "core.protectHFS=true", "read-tree", "--dry-run", commit, index=unused)
    except GitCommandError as error:
        said = " ".join(error.stderr.split())[:300]
        raise CannotWrite(f"the remote has a file that git will not check out; delete it there ({said})") from None


def _with_appends(history: History, *sides: Blob) -> Blob | None:
    """If the hub has only appended to a note, its lines go after the remote's version, as they would after a hand edit.

    Otherwise a log that agents keep writing to would conflict again each time that a person had resolved it.
    """
    are_notes = all(side.mode in (FILE, PROGRAM) and history.size(side.id) <= FILE_LIMIT for side in sides)
    if len(sides) != 3 or not are_notes:
        return None
    try:
        base, ours, theirs = (as_utf8(history.stream(side.id).read()) for side in sides)
    except UnicodeDecodeError:
        return None
    if not ours.startswith(base + b"\n"):
        return None
    return history.blob(sides[2].mode, theirs + ours.removeprefix(base))
