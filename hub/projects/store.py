from hub.access.callers import Caller
from hub.projects import models
from hub.projects.models import Project
from hub.storage.database import Database
from hub.storage.scripts import Script

READ = Script("projects/read")


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, caller: Caller, id: str) -> Project:
        return models.project(await self._database.run(READ, caller.reading() | {"id": id}))
