import time


class Lifecycle:
    """When this replica started, and whether it has been told to stop."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.draining = False
