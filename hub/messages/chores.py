from hub.base.process import Chore
from hub.base.services import Services
from hub.messages.store import Mail


def chores(services: Services) -> list[Chore]:
    return [Chore("messages", services.get(Mail).trim)]
