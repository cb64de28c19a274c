"""What every Bureau process does around its own work."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import uvloop

from hub.errors import CannotStart, Unavailable
from hub.settings import Settings

logger = logging.getLogger("bureau")


def run(name: str, main: Callable[[Settings], Coroutine[Any, Any, None]]) -> None:
    logging.basicConfig(level=logging.WARNING, format=f"%(asctime)s {name} %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    try:
        uvloop.run(main(Settings.load()))
    except CannotStart as error:
        sys.exit(f"{name}: {error}")
    except KeyboardInterrupt:
        pass


async def until_stopped(*services: Coroutine[Any, Any, None]) -> None:
    """Run services side by side until SIGTERM or Ctrl-C, or until one of them fails."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    tasks = [asyncio.create_task(service) for service in (stop.wait(), *services)]
    ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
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
