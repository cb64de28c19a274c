"""Runs git beside the scribe's thread, for work that may take long and must not hold up the commits."""

import asyncio
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from sweeper.scribe.history import CannotWrite, git_environment


async def run_git(folder: Path, *arguments: str, timeout_s: float) -> str:
    git = await asyncio.create_subprocess_exec(
        *("git", *arguments),
        cwd=folder,
        env=os.environ | git_environment(folder),
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
        start_new_session=True,
    )
    try:
        # Not wait_for: on Python 3.11 it swallows a cancellation that comes just as git ends.
        async with asyncio.timeout(timeout_s):
            output, complaint = await git.communicate()
    except TimeoutError:
        raise CannotWrite(f"git {arguments[0]} had no answer in time") from None
    finally:
        if git.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(git.pid, signal.SIGKILL)
            await git.wait()
    if git.returncode:
        without_password = re.sub(r"//[^/@\s]*@", "//", complaint.decode(errors="replace"))
        raise CannotWrite(f"git {arguments[0]} failed: {' '.join(without_password.split())[:500]}")
    return output.decode(errors="replace")
