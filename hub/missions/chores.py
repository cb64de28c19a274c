from hub.base.process import Chore
from hub.base.services import Services
from hub.missions.store import Missions


def chores(services: Services) -> list[Chore]:
    return [Chore("deadlines", services.get(Missions).expire_overdue, sets_last_pass=True)]
