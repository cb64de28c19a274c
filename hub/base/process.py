"""What every Bureau process does around its own work."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple

import uvloop
from prometheus_client import start_http_server

from hub.base import logs
from hub.base.errors import CannotStart, Unavailable
from hub.base.faults import keep_running
from hub.base.settings import Settings

logger = logging.getLogger("bureau")


def run(name: str, main: Callable[[Settings], Coroutine[Any, Any, None]]) -> None:
    try:
        settings = Settings.load()
        logs.set_up(name, settings.log_format)
        _serve_metrics(settings)
        uvloop.run(main(settings))
    except CannotStart as error:
        sys.exit(f"{name}: {error}")
    except KeyboardInterrupt:
        pass


def _serve_metrics(settings: Settings) -> None:
    try:
        if settings.metrics_port:
            start_http_server(settings.metrics_port, settings.host)
    except OSError as error:
        raise CannotStart(f"BUREAU_METRICS_PORT: cannot listen there: {error.strerror}") from None


async def until_stopped(**services: Callable[[], Awaitable[None]]) -> None:
    """Run named services side by side until SIGTERM or Ctrl-C. One that fails is started again, alone."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await together(stop.wait(), *(keep_running(name, service) for name, service in services.items()))


async def together(*services: Coroutine[Any, Any, Any]) -> None:
    """Run services side by side until one of them ends or fails."""
    tasks = [asyncio.create_task(service) for service in services]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()


async def repeat(single_pass: Callable[[], Awaitable[bool]], seconds: float) -> None:
    """Call `single_pass` every so many seconds, and again at once while it says that more is left."""
    while True:
        try:
            if await single_pass():
                continue
        except Unavailable:
            pass  # The database logs an outage once, however many passes meet it.
        await asyncio.sleep(seconds)


class Chore(NamedTuple):
    """A task that the sweeper repeats. Each pass is short, and returns whether more work is left."""

    name: str
    single_pass: Callable[[], Awaitable[bool]]
    # The pause between passes. By default it is BUREAU_SWEEP_MS.
    pause_s: float | None = None
    # Whether its passes are what the sweeper's gauge of its last pass reports.
    sets_last_pass: bool = False
