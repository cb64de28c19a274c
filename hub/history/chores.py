from hub.base.process import Chore
from hub.base.services import Services
from hub.history.copier import Copier
from hub.sql.connection import Sql


def chores(services: Services) -> list[Chore]:
    return [Chore("history", services.get(Copier).single_pass)] if services.get(Sql).is_set else []
