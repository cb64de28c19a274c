"""Git's index. The scribe commits without it, but a person who runs git in the folder needs it to follow those commits.

Only the paths that the scribe has committed are changed in it, so whatever else a person has staged stays staged.
"""

import shutil
import tempfile
from contextlib import suppress

from sweeper.scribe.history import Blob, History, as_fields


class Index:
    def __init__(self, history: History) -> None:
        self._history = history
        self._file = history.store / "index"
        self._copy = history.store / "bureau-index"
        # This file names the commit that the index matches. It is saved before the next commit is made; otherwise,
        # after a crash, the old entries would look like staged changes.
        self._note = history.store / "bureau-indexed"

    @property
    def is_behind(self) -> bool:
        return self._note.exists() or (bool(self._history.head) and not self._file.exists())

    def expect_changes(self) -> None:
        """To be called before a commit."""
        if not self._note.exists():
            self._history.save_note(self._note, self._history.head)

    def staged(self) -> dict[str, Blob | None]:
        if not self._file.exists():
            return {}
        missed = self._missed()
        return {path: blob for path, blob in self._history.staged().items() if path not in missed}

    def catch_up(self) -> None:
        """Bring the index up to HEAD. The caller must hold the index's lock."""
        if not self.is_behind:
            return
        changes = self._missed() if self._file.exists() else self._history.tree
        gone = Blob("0", "0" * len(self._history.empty_tree))
        with tempfile.TemporaryFile(dir=self._history.store) as rows:
            # Removals first, since a file may take the place of a folder.
            for path in sorted(changes, key=lambda path: changes[path] is not None):
                mode, id, _ = changes[path] or gone
                rows.write(f"{mode} {id}\t{path}\0".encode(errors="surrogateescape"))
            rows.seek(0)
            self._begin()
            self._history.run("update-index", "-z", "--index-info", stdin=rows, index=self._copy)
        self._finish()
        self._note.unlink(missing_ok=True)

    def status(self, *, has_lock: bool) -> list[str]:
        """The rows of `git status`. Git notes in the index which files it has read, so as not to read them again."""
        self._begin()
        rows = self._history.run("status", "--porcelain", "-z", "-uall", "--no-renames", index=self._copy)
        if has_lock:
            self._finish()
        return as_fields(rows)

    def _missed(self) -> dict[str, Blob | None]:
        if not self._note.exists():
            return {}
        left_at = self._note.read_text()
        return self._history.differences(left_at if left_at and self._history.has(left_at) else "", self._history.head)

    def _begin(self) -> None:
        """Git will not change an index whose lock the scribe holds, so it is given a copy."""
        for leftover in (self._copy, self._copy.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy2(self._file, self._copy)

    def _finish(self) -> None:
        with suppress(FileNotFoundError):
            self._copy.replace(self._file)
