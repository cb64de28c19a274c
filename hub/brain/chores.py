from hub.base.process import Chore
from hub.base.services import Services
from hub.brain.store import Brain


def chores(services: Services) -> list[Chore]:
    return [Chore("moves", services.get(Brain).moves.carry)]
