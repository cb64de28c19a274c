"""A process that `bureau up` keeps running."""

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import IO

from hub.base.errors import CannotStart

STOP_S = 15
LONGEST_PAUSE_S = 5
PR_SET_PDEATHSIG = 1


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Child:
    def __init__(
        self,
        name: str,
        command: list[str],
        environment: dict[str, str],
        lock: IO[str],
        before_each_start: Callable[[], None] = lambda: None,
    ) -> None:
        self.name = name
        self._command = command
        self._environment = environment
        self._lock = lock
        self._before_each_start = before_each_start
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        try:
            self._process.wait(STOP_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        while not is_ready():
            if self._process.poll() is not None:
                raise CannotStart(f"{self.name} did not start; the lines above say why")
            time.sleep(0.02)

    def revive(self) -> None:
        """Start it again if it has died. The pause grows each time that it dies soon after starting."""
        if (status := self._process.poll()) is None:
            return
        now = time.monotonic()
        if self._restart_at is None:
            died_young = now - self._started < 2 * LONGEST_PAUSE_S
            self._pause = min(LONGEST_PAUSE_S, max(0.1, self._pause * 2)) if died_young else 0.1
            self._restart_at = now + self._pause
            print(f"bureau: {self.name} ended with status {status}; starting it again", file=sys.stderr, flush=True)
        elif now >= self._restart_at:
            self._restart_at = None
            self._start()

    def _start(self) -> None:
        self._before_each_start()
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            pass_fds=[self._lock.fileno()],
            # A session of its own hides the terminal's Ctrl-C from it, so we can stop the children in order, Redis
            # last.
            start_new_session=True,
            preexec_fn=_end_with_parent,
        )
