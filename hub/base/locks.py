import fcntl
import time
from typing import IO


def lock(file: IO[str] | int, patience_s: float = 0) -> bool:
    """Take an flock, which lasts until the last copy of the descriptor is closed.

    Returns False if another process still holds it after `patience_s`.
    """
    deadline = time.monotonic() + patience_s
    while True:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        else:
            return True
