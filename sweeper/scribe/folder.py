"""The files that people see and edit. No symbolic link is ever followed."""

import io
import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from hub.base.process import logger
from hub.brain.models import FILE_LIMIT
from hub.brain.paths import is_text
from sweeper.scribe.history import FILE, LINK, PROGRAM, SUBMODULE, Blob, History


def id_of(blob: Blob | None) -> str | None:
    return blob.id if blob else None


class Folder:
    def __init__(self, root: Path, history: History) -> None:
        self._root = root.resolve()
        self._history = history
        self._scratch = history.store / "bureau-scratch"
        # `behind` has each file that may be older in the folder than at HEAD, with the version that the folder had. It
        # is saved before the commit is made; otherwise, after a crash, the old content would look like a hand edit.
        self._note = history.store / "bureau-behind"
        self.behind: dict[str, str | None] = json.loads(self._note.read_text()) if self._note.exists() else {}
        self._complained: set[str] = set()

    def obstacle(self, path: str) -> str | None:
        """The file or link that stands where this path needs a folder."""
        for parent in reversed(PurePosixPath(path).parents[:-1]):
            place = self._root / parent
            if place.is_symlink() or place.is_file():
                return str(parent)
        return None

    def look(self, path: str) -> Blob | None:
        place = self._root / path
        if self.obstacle(path):
            return None
        if place.is_symlink():
            return self._history.blob(LINK, os.readlink(os.fsencode(place)))
        if not place.is_file():
            return None
        with open(place, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW)) as file:
            facts = os.fstat(file.fileno())
            mode = PROGRAM if facts.st_mode & stat.S_IXUSR else FILE
            if facts.st_size <= FILE_LIMIT:
                return self._history.blob(mode, file.read())
            stored = self._history.run("hash-object", "-w", "--no-filters", "--stdin", stdin=file)
            return Blob(mode, stored.decode().strip())

    def age(self, path: str) -> float:
        """Seconds since the file was touched; for one that is gone, since its folder was."""
        place = next(place for place in (self._root / path, *(self._root / path).parents) if os.path.lexists(place))
        return abs(time.time() - place.lstat().st_mtime)

    def is_edited(self, path: str, found: Blob | None) -> bool:
        known = self._history.tree.get(path)
        if known and known.mode == SUBMODULE:
            return False
        return id_of(found) not in (id_of(known), self.behind.get(path, id_of(known)))

    def expect_changes(self, paths: Iterable[str]) -> None:
        """Note that these files are about to fall behind. Call it before a commit that is not made from the folder."""
        self.behind = {path: id_of(self._history.tree.get(path)) for path in paths} | self.behind
        self._save_note()

    def catch_up(self) -> None:
        """Bring the files that are behind up to HEAD. One that cannot be written stays behind, and holds up nothing."""
        for path in sorted(self.behind, key=lambda path: path in self._history.tree):
            try:
                if self._bring_forward(path, self.behind[path], self._history.tree.get(path)):
                    del self.behind[path]
            except OSError as error:
                self.complain(path, error)
        self._save_note()

    def complain(self, path: str, error: OSError) -> None:
        if path not in self._complained:
            self._complained.add(path)
            logger.warning("the scribe cannot use %r in the brain's folder: %s", path, error.strerror)

    def _bring_forward(self, path: str, base: str | None, wanted: Blob | None) -> bool:
        found = self.look(path)
        if id_of(wanted) in (base, id_of(found)) or (wanted and wanted.mode == SUBMODULE):
            return True
        if found is None or found.id == base:
            if wanted is None:
                self._remove(path)
                return True
            return self._replace(path, found, wanted.mode, self._history.stream(wanted.id))
        # Edited by hand while the commit was being made. The next intake commits what is left here.
        if wanted and found.data is not None and found.mode != LINK and is_text(path):
            return self._replace(path, found, found.mode, io.BytesIO(self._merged(found.data, base, wanted.id)))
        return True

    def _merged(self, edited: bytes, base: str | None, written: str) -> bytes:
        with tempfile.TemporaryDirectory(dir=self._history.store) as scratch:
            sides = [edited, self._history.stream(base).read() if base else b"", self._history.stream(written).read()]
            for number, side in enumerate(sides):
                # Else a last line without its newline counts as changed on both sides, and comes out twice.
                Path(scratch, str(number)).write_bytes(side and side.removesuffix(b"\n") + b"\n")
            names = (f"{scratch}/{number}" for number in range(3))
            return self._history.run("merge-file", "--union", "--stdout", *names, check=False) or edited

    def _replace(self, path: str, found: Blob | None, mode: str, content: IO[bytes]) -> bool:
        """Replace a file in the folder. Returns False if someone else changed it meanwhile."""
        place = self._root / path
        self._scratch.unlink(missing_ok=True)
        if mode == LINK:
            os.symlink(content.read(), self._scratch)
        else:
            _write(self._scratch, content, 0o777 if mode == PROGRAM else 0o666)
            if found and found.mode == mode:
                shutil.copymode(place, self._scratch)
        if self.obstacle(path):
            raise NotADirectoryError(0, "a file or link stands where its folder should be")
        place.parent.mkdir(parents=True, exist_ok=True)
        if id_of(self.look(path)) != id_of(found):
            return False
        self._scratch.replace(place)
        return True

    def _remove(self, path: str) -> None:
        if not self.obstacle(path):
            (self._root / path).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs((self._root / path).parent)

    def _save_note(self) -> None:
        self._history.save_note(self._note, json.dumps(self.behind))


def _write(place: Path, content: IO[bytes], permissions: int) -> None:
    with open(place, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as file:
        shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())
