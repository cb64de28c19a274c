"""Serves one stateless replica."""

from contextlib import suppress

import uvicorn

from hub.app import create_app
from hub.errors import CannotStart, Unavailable
from hub.listening import address, listen
from hub.process import logger
from hub.replica import Replica
from hub.settings import Settings
from hub.stores import open_stores

# Longer than a load balancer keeps an idle connection, or it would reuse one just as we close it.
KEEP_ALIVE_S = 620
# A client that has stopped reading would otherwise hold up a shutdown for ever.
SHUTDOWN_S = 4


async def serve(settings: Settings) -> None:
    if not (settings.token or settings.boss_token):
        raise CannotStart("BUREAU_TOKEN: not set; set it and BUREAU_BOSS_TOKEN, or use `bureau up`, which makes both")
    async with open_stores(settings) as stores:
        if settings.pokes:
            # So that an event from before the first poker's start is not missed.
            with suppress(Unavailable):
                await stores.pokes.declare()
        listener = listen(settings)
        config = uvicorn.Config(
            create_app(Replica(settings, stores)),
            http="httptools",
            lifespan="off",
            log_config=None,
            access_log=False,  # It would print capability links and ?token=.
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=SHUTDOWN_S,
        )
        logger.info("serving %s in %s mode", address(settings), "strict" if settings.strict else "shared")
        await uvicorn.Server(config).serve([listener])
