from hub.base.process import Chore
from hub.base.services import Services
from hub.pokes.store import Pokes


def chores(services: Services) -> list[Chore]:
    return [Chore("events", services.get(Pokes).trim_events)]
