from hub.base.process import Chore
from hub.base.services import Services
from hub.overview.history import SAMPLE_S, History


def chores(services: Services) -> list[Chore]:
    return [Chore("hours", services.get(History).sample, SAMPLE_S)]
