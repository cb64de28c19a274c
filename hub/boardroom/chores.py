from hub.base.process import Chore
from hub.base.services import Services
from hub.boardroom.store import Rooms


def chores(services: Services) -> list[Chore]:
    return [Chore("rooms", services.get(Rooms).tick)]
