"""Finds a person's git among this machine's processes. One in another container, or of another user, stays unseen."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc")
# The commands that change the index or the branch. `git log` in a pager is no reason to wait.
WRITERS = {
    *("add", "am", "apply", "checkout", "cherry-pick", "commit", "merge", "mv", "pull", "read-tree", "rebase"),
    *("reset", "restore", "revert", "rm", "stash", "switch", "update-index"),
}


def git_at_work(folder: Path) -> str | None:
    """Name a git that is changing this folder's repo. Such a git always has the top folder as its working directory."""
    for pid, arguments, place in _from_proc() if (PROC / "self").exists() else _from_lsof():
        with suppress(OSError):
            if (command := _command(arguments)) in WRITERS and place.samefile(folder):
                return f"`git {command}` (process {pid})"
    return None


def _command(arguments: list[str]) -> str | None:
    words = iter(arguments[1:])
    for word in words:
        if word in ("-C", "-c", "--git-dir", "--work-tree"):
            next(words, None)
        elif not word.startswith("-"):
            return word
    return None


def _from_proc() -> Iterator[tuple[str, list[str], Path]]:
    """The id, arguments and working folder of each git."""
    for process in PROC.iterdir():
        with suppress(OSError):
            if process.name.isdigit() and (process / "comm").read_bytes() == b"git\n":
                yield process.name, (process / "cmdline").read_text(errors="replace").split("\0"), process / "cwd"


def _from_lsof() -> Iterator[tuple[str, list[str], Path]]:
    """The same on macOS, which has no /proc."""
    pid = ""
    for line in _output("lsof", "-w", "-a", "-c", "git", "-d", "cwd", "-Fpn").splitlines():
        if line.startswith("p"):
            pid = line[1:]
        elif line.startswith("n"):
            # ps joins the arguments with spaces, so the value of an option may pass for the command.
            words = _output("ps", "-ww", "-o", "args=", "-p", pid).split()
            yield pid, ["git", *(word for word in words if word in WRITERS)], Path(line[1:])


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
