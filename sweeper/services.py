"""The hub's clockwork. Each pass is one bounded, atomic script, so any number of sweepers can run at once."""

from prometheus_client import Gauge

from hub.process import logger, repeat, until_stopped
from hub.settings import Settings
from hub.stores import open_stores
from hub.vitals.history import SAMPLE_S
from sweeper.scribe.service import Scribe

LAST_PASS = Gauge("bureau_sweeper_last_pass_timestamp_seconds", "When this sweeper last settled the deadlines.")


async def sweep(settings: Settings) -> None:
    seconds = settings.sweep_ms / 1000
    async with open_stores(settings) as stores:

        async def settle() -> bool:
            more = await stores.missions.settle()
            LAST_PASS.set_to_current_time()
            return more

        logger.info("sweeping every %g ms", settings.sweep_ms)
        await until_stopped(
            deadlines=lambda: repeat(settle, seconds),
            events=lambda: repeat(stores.events.trim, seconds),
            messages=lambda: repeat(stores.mail.trim, seconds),
            rooms=lambda: repeat(stores.rooms.tick, seconds),
            moves=lambda: repeat(stores.brain.moves.carry, seconds),
            hours=lambda: repeat(stores.history.sample, SAMPLE_S),
            scribe=Scribe(stores, settings).run,
        )
