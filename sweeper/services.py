"""Runs every subject's chores, and the scribe. A pass is one short, atomic script, so several sweepers can run."""

from functools import partial

from prometheus_client import Gauge

from hub.base.process import Chore, logger, repeat, until_stopped
from hub.base.settings import Settings
from hub.subjects import declared, open_services
from sweeper.scribe.service import Scribe

LAST_PASS = Gauge("bureau_sweeper_last_pass_timestamp_seconds", "When this sweeper last looked at the deadlines.")


async def _single_pass(chore: Chore) -> bool:
    has_more = await chore.single_pass()
    if chore.sets_last_pass:
        LAST_PASS.set_to_current_time()
    return has_more


async def sweep(settings: Settings) -> None:
    async with open_services(settings) as services:
        loops = {
            chore.name: partial(repeat, partial(_single_pass, chore), chore.pause_s or settings.sweep_ms / 1000)
            for chores in declared("chores", "chores")
            for chore in chores(services)
        }
        logger.info("sweeping every %g ms", settings.sweep_ms)
        await until_stopped(**loops, scribe=services.get(Scribe).run)
