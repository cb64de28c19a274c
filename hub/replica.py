import time

from hub.boardroom.relay import Relay
from hub.brain.search import Searcher
from hub.events.fanout import Fanout
from hub.missions.waiting import WaitingRoom
from hub.settings import Settings
from hub.stores import Stores
from hub.vitals.metrics import Vitals


class Replica:
    """What one hub process shares between its requests."""

    def __init__(self, settings: Settings, stores: Stores) -> None:
        self.settings = settings
        self.stores = stores
        self.fanout = Fanout(stores.database)
        self.searcher = Searcher(stores)
        self.waiting_room = WaitingRoom(stores)
        self.relay = Relay(stores)
        self.vitals = Vitals(stores)
        self.draining = False
        self.started = time.monotonic()
