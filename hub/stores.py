from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from hub.access.sessions import Sessions
from hub.access.store import Keys
from hub.boardroom.store import Rooms
from hub.brain.store import Brain
from hub.errors import CannotStart
from hub.events.store import Events
from hub.messages.store import Mail
from hub.migrations.runner import upgrade
from hub.missions.store import Missions
from hub.pokes.store import Pokes
from hub.projects.store import Projects
from hub.pruning.store import Pruner
from hub.roster.store import Roster
from hub.settings import Settings
from hub.storage.database import Database
from hub.vitals.history import History


class Stores:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.missions = Missions(database, settings)
        self.projects = Projects(database, settings)
        self.roster = Roster(database, settings)
        self.mail = Mail(database, settings)
        self.brain = Brain(database, settings)
        self.keys = Keys(database, settings)
        self.sessions = Sessions(database, settings, self.keys)
        self.rooms = Rooms(database, settings)
        self.pruner = Pruner(database)
        self.history = History(database)
        self.pokes = Pokes(database, settings)
        self.events = Events(database, settings)


@asynccontextmanager
async def open_stores(settings: Settings) -> AsyncIterator[Stores]:
    if settings.redis_url is None:
        raise CannotStart("BUREAU_REDIS_URL: not set; name a Redis, or use `bureau up`, which brings its own")
    database = Database(
        settings.redis_url,
        settings.redis_password,
        settings.namespace,
        settings.redis_wait_replicas,
        partial(upgrade, settings=settings),
    )
    try:
        await database.check()
        yield Stores(database, settings)
    finally:
        await database.close()
