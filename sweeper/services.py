"""The hub's clockwork. Each pass is one bounded, atomic script, so any number of sweepers can run at once."""

from hub.process import logger, repeat, until_stopped
from hub.settings import Settings
from hub.stores import open_stores
from sweeper.scribe.service import Scribe


async def sweep(settings: Settings) -> None:
    seconds = settings.sweep_ms / 1000
    async with open_stores(settings) as stores:
        logger.info("sweeping every %g ms", settings.sweep_ms)
        await until_stopped(
            repeat(stores.missions.settle, seconds),
            repeat(stores.events.trim, seconds),
            repeat(stores.mail.trim, seconds),
            Scribe(stores, settings).run(),
        )
