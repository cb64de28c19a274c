"""What a replica's connections share: the memory that they may hold, their number, and one clock for their timeouts."""

import asyncio
import fcntl
import termios
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from prometheus_client import Counter
from uvicorn.server import ServerState

from hub.api.holdings import Holdings
from hub.api.turns import Capacity, Lines, Turns
from hub.base.process import logger

MIB = 1024 * 1024
# Requests and frames that have not been worked on yet; heavy requests being worked on; replies not yet read.
ARRIVING_LIMIT = 64 * MIB
WORKING_LIMIT = 80 * MIB
UNSENT_LIMIT = 48 * MIB
# A caller with this much unread gets its next large reply only once it has read some.
UNSENT_SHARE = 24 * MIB
# About what a streamed reply keeps besides the bytes that wait to be sent: its current batch of records, decoded.
STREAM_BYTES = MIB
# A connection that holds less than this of a finished request, or of a frame, is not counted.
NEGLIGIBLE = 8 * 1024
# A parser is fed this much at a time, and the limits are checked in between.
SLICE = 8 * 1024

MOST_CONNECTIONS = 16_000
# Once a replica is full it takes this many more, for calls that are answered at once, such as /health.
SPARE_CONNECTIONS = 32
# For Redis, the search index, static files and Python's own.
OTHER_FILES = 64

# Timeouts count ticks, so a request sets no timer, and a pause of the process is not held against its clients.
TICK_S = 1.0
UNREAD_S = 60
UNREAD_OVER_SHARE_S = 5
QUIET_WHEN_FULL_S = 2
WARN_EVERY_S = 60

DROPPED = Counter("bureau_connections_dropped", "Connections that the replica ended at a limit.", ["reason"])


class Traffic(ServerState):
    def __init__(self, open_files: int) -> None:
        super().__init__()
        self.now = 0
        self.arriving = Holdings(ARRIVING_LIMIT)
        self.unsent = Holdings(UNSENT_LIMIT)
        self.working = Capacity(WORKING_LIMIT)
        self.uploads = Turns()
        self.downloads = Lines()
        self.most_connections = max(1, min(MOST_CONNECTIONS, open_files - OTHER_FILES - SPARE_CONNECTIONS))
        self._open_files = open_files
        self._warned_at = -WARN_EVERY_S

    @property
    def surplus(self) -> int:
        """How many connections there are over the limit. It is negative while there is room."""
        return len(self.connections) - self.most_connections

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(TICK_S)
            self.now += 1
            connections = list(cast(Iterable[Watched], self.connections))
            for connection in connections:
                connection.tick()
            if self.surplus >= 0:
                self._shed(connections)

    def warn_full(self) -> None:
        if self.now - self._warned_at < WARN_EVERY_S:
            return
        self._warned_at = self.now
        advice = "add replicas"
        if self.most_connections < MOST_CONNECTIONS:
            advice = f"raise its limit of {self._open_files} open files (ulimit -n), or add replicas"
        logger.warning(
            "this replica is full at %d connections, so it refuses calls that wait; %s", self.most_connections, advice
        )

    def _shed(self, connections: list["Watched"]) -> None:
        """Close the connections that have been quiet longest, so that idle ones cannot keep working ones out."""
        quiet = [connection for connection in connections if connection.quiet_s >= QUIET_WHEN_FULL_S]
        quiet.sort(key=lambda connection: connection.quiet_s, reverse=True)
        for connection in quiet[: self.surplus + 1 + self.most_connections // 20]:
            connection.drop()


class Watched:
    """The part that HTTP connections and WebSockets have in common: a client has to read what it is sent."""

    transport: asyncio.Transport
    traffic: Traffic
    owner = ""
    _unsent = 0
    _largest = 0
    _stream_bytes = 0
    _read_at = 0
    _in_kernel = b""

    @property
    def held_up(self) -> bool:
        return False

    @property
    def quiet_s(self) -> int:
        """For how long it has been of no use: no call is being served on it, and nothing has arrived."""
        return 0

    def drop(self) -> None:
        self.abort("overloaded")

    def abort(self, reason: str) -> None:
        DROPPED.labels(reason).inc()
        self.transport.abort()

    def tick(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent:
            self.count_unsent()
        elif unsent and (in_kernel := self._unsent_in_kernel()) != self._in_kernel:
            self._in_kernel, self._read_at = in_kernel, self.traffic.now
        elif unsent:
            over_share = self.traffic.unsent.of(self.owner) > UNSENT_SHARE
            if self.traffic.now - self._read_at > (UNREAD_OVER_SHARE_S if over_share else UNREAD_S):
                self.abort("unread")

    def _unsent_in_kernel(self) -> bytes:
        """On Linux, this shows that a slow client is reading long before the kernel takes more from us."""
        try:
            return fcntl.ioctl(self.transport.get_extra_info("socket").fileno(), termios.TIOCOUTQ, bytes(4))
        except (AttributeError, OSError, ValueError):
            return b""

    def count_unsent(self) -> None:
        self._unsent, self._read_at = self.transport.get_write_buffer_size(), self.traffic.now
        # The transport frees a reply only when the last of it has gone.
        self._largest = max(self._largest, self._unsent) if self._unsent else 0
        if held := self._largest + self._stream_bytes:
            self.traffic.unsent.hold(self, held)
        else:
            self.traffic.unsent.release(self)

    @contextmanager
    def counting_stream(self) -> Iterator[None]:
        """Count a streamed reply as unread for as long as it is being written."""
        self._add_stream_bytes(STREAM_BYTES)
        try:
            yield
        finally:
            self._add_stream_bytes(-STREAM_BYTES)

    def _add_stream_bytes(self, size: int) -> None:
        self._stream_bytes += size
        # A connection that has ended must not be counted again, since nothing would release it.
        if not self.transport.is_closing():
            self.count_unsent()

    def count_as_sent(self) -> None:
        self._largest = 0
        self.count_unsent()

    def count_as_gone(self) -> None:
        self.traffic.arriving.release(self)
        self.traffic.unsent.release(self)
