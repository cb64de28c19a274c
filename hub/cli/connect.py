import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import TypeVar

from hub.base.errors import CannotStart
from hub.base.services import Services
from hub.base.settings import Settings
from hub.cli.embedded import embedded_redis
from hub.cli.folder import DataFolder, FolderInUse
from hub.migrations.runner import upgrade
from hub.storage.database import Database
from hub.subjects import check, open_services

Result = TypeVar("Result")


@asynccontextmanager
async def connected(settings: Settings, *, create: bool = False) -> AsyncIterator[Services]:
    """The hub's data for a command: in BUREAU_REDIS_URL, or else in the data folder, whether or not its hub is up."""
    check(settings)
    with ExitStack() as stack:
        url = settings.redis_url or _embedded_url(settings, stack, create)
        database_url = DataFolder(settings.data_dir).database_url(settings)
        async with open_services(
            settings.model_copy(update={"redis_url": url, "database_url": database_url})
        ) as services:
            await upgrade(services.get(Database), settings, unless_in_use=True)
            yield services


def with_services(use: Callable[[Services], Awaitable[Result]]) -> Result:
    async def run() -> Result:
        async with connected(Settings.load()) as services:
            return await use(services)

    return asyncio.run(run())


def _embedded_url(settings: Settings, stack: ExitStack, create: bool) -> str:
    folder = DataFolder(settings.data_dir)
    if not (create or folder.redis.exists()):
        raise CannotStart(f"BUREAU_DATA_DIR: there is no hub's data in {folder.path}; set it, or BUREAU_REDIS_URL")
    try:
        lock = stack.enter_context(folder.claimed())
    except FolderInUse:
        if not folder.redis_url.exists():
            raise
        return folder.redis_url.read_text().strip()
    _, url = stack.enter_context(embedded_redis(folder, lock, settings.redis_limit_mb))
    return url
