"""Copies the brain's git history into an export, and back into a folder."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hub.backup.archive import History
from hub.base.errors import CannotStart
from hub.base.locks import lock

SCRIBE_LEAVES_S = 30


def git(folder: Path, *arguments: str | Path, check: bool = True) -> str:
    # The ceiling keeps git from finding the repo of a folder above.
    environment = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
    command = ["git", "-c", "safe.directory=*", "-C", str(folder), *map(str, arguments)]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    if run.returncode and check:
        raise CannotStart(f"git {arguments[0]} failed: {' '.join(run.stderr.split())}")
    return "" if run.returncode else run.stdout.strip()


def commit_of(folder: Path, name: str = "HEAD") -> str:
    """The commit that `name` stands for, or '' if the folder has no repo or the repo has no such commit."""
    return git(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", check=False)


def bundle(folder: Path, head: str, target: Path) -> str:
    """Bundle every branch and tag, with the current branch as it was at `head`. Returns that branch."""
    branch = git(folder, "symbolic-ref", "--quiet", "HEAD", check=False) or "refs/heads/main"
    with tempfile.TemporaryDirectory() as scratch:
        git(Path(scratch), "clone", "--quiet", "--bare", "--shared", folder.absolute(), ".")
        git(Path(scratch), "update-ref", branch, head)
        git(Path(scratch), "bundle", "create", "--quiet", target.absolute(), "--all")
    return branch


@contextmanager
def unpacked(history: History | None) -> Iterator[Path | None]:
    """Give a whole repo with its files checked out. Unpacking a bundle also checks that it is intact."""
    if history is None or history.source.is_dir():
        yield history and history.source
        return
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch)
        try:
            git(repo, "clone", "--quiet", "--mirror", history.source.absolute(), ".git")
        except CannotStart as error:
            raise CannotStart(f"{history.source.name} is damaged: {error}") from None
        git(repo, "config", "--remove-section", "remote.origin")
        git(repo, "config", "core.bare", "false")
        if history.branch or not commit_of(repo):
            first = git(repo, "for-each-ref", "--count=1", "--format=%(refname)", "refs/heads")
            git(repo, "symbolic-ref", "HEAD", history.branch or first)
        git(repo, "-c", "core.autocrlf=false", "reset", "--quiet", "--hard")
        yield repo


def is_vacant(folder: Path) -> bool:
    return not commit_of(folder) and not any(path.name != ".git" for path in folder.glob("*"))


def put_in_place(repo: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # A running scribe lets go of the folder when it finds that an import has begun.
        if not lock(descriptor, SCRIBE_LEAVES_S):
            raise CannotStart(f"BUREAU_BRAIN_DIR: {folder} is in use by the sweeper of another hub")
        # `.git` is put in place last and in one step. A copy that is cut off is then no repo, and can be redone.
        shutil.copytree(repo, folder, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        if (repo / ".git").exists():
            shutil.rmtree(folder / ".git", ignore_errors=True)
            arriving = shutil.copytree(repo / ".git", folder / ".git-arriving", symlinks=True, dirs_exist_ok=True)
            os.rename(arriving, folder / ".git")
    finally:
        os.close(descriptor)
