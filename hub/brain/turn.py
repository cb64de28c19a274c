"""A lock by which the scribe and `bureau git` take turns in the brain's folder.

Git's own lock is not enough. A merge that meets it fails half way, and looks as if it only needed to be committed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hub.base.locks import lock


@contextmanager
def take_turn(git_folder: Path, patience_s: float = 0) -> Iterator[bool]:
    """Try to take the lock. Yields whether that succeeded."""
    with (git_folder / "bureau-turn").open("a") as file:
        yield lock(file, patience_s)
