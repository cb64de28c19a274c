from hub.base.process import Chore
from hub.base.services import Services
from hub.messages.store import Inboxes


def chores(services: Services) -> list[Chore]:
    return [Chore("messages", services.get(Inboxes).trim)]
