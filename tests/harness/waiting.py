import os
import time

PATIENCE_S = float(os.environ.get("TEST_PATIENCE_S", 30))


def until(condition, what=None, patience=PATIENCE_S):
    """Wait for `condition()` to be truthy, and return its value."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < patience, f"gave up waiting for {what or condition}"
        # Asking less often as time passes leaves the cores to the processes that are waited for.
        time.sleep(min(0.01 + waited / 10, 0.15))
    return value
