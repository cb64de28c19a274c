"""A fault in one background service, or with one record, is logged and counted, and stops nothing else."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from prometheus_client import Counter

FIRST_PAUSE_S = 0.25
LONGEST_PAUSE_S = 30
# The same fault is logged again after this long.
QUIET_S = 60

FAILURES = Counter("bureau_service_failures", "Faults in this process's background services.", ["service"])

logger = logging.getLogger("bureau")
_last_logged: dict[str, tuple[str, float]] = {}


def report(service: str, error: Exception) -> None:
    FAILURES.labels(service).inc()
    said, at = _last_logged.get(service, ("", 0))
    if said != repr(error) or time.monotonic() > at + QUIET_S:
        _last_logged[service] = repr(error), time.monotonic()
        logger.error("%s failed, and goes on: %s", service, error, exc_info=error if error.__traceback__ else None)


async def keep_running(service: str, run: Callable[[], Awaitable[None]]) -> None:
    """Start a service again whenever it fails. The pause grows each time that it fails soon after starting."""
    FAILURES.labels(service)
    pause = FIRST_PAUSE_S
    while True:
        started = time.monotonic()
        try:
            return await run()
        except Exception as error:
            report(service, error)
        pause = FIRST_PAUSE_S if time.monotonic() > started + LONGEST_PAUSE_S else min(LONGEST_PAUSE_S, pause * 2)
        await asyncio.sleep(pause)


def is_more_due(outcome: dict[str, Any]) -> bool:
    """Read the reply of `storage/lua/due.lua`, and log the records that it could not handle."""
    for fault in outcome["faults"]:
        logger.error("a record was passed over; run `bureau doctor`: %s", fault)
    return bool(outcome["more"])
