import os
import time

PATIENCE_S = float(os.environ.get("TEST_PATIENCE_S", 30))


def until(condition, what=None, patience=PATIENCE_S):
    """Wait for `condition()` to be truthy, and return its value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what or condition}"
        time.sleep(0.01)
    return value
