"""uvicorn's WebSocket connection, with what it holds counted against the replica's limits."""

from typing import Any

from uvicorn._types import ASGISendEvent
from uvicorn.config import Config
from uvicorn.protocols.utils import ClientDisconnected
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import CloseCode

from hub.api.traffic import NEGLIGIBLE, SLICE, Traffic, Watched

FRAME_LIMIT = 1024
# About what the objects of one queued message take.
MESSAGE_BYTES = 300


class SocketConnection(Watched, WebSocketsSansIOProtocol):
    owner = "sockets"

    def __init__(self, config: Config, server_state: Traffic, app_state: dict[str, Any], _loop: Any = None) -> None:
        super().__init__(config, server_state, {"connection": self}, _loop)
        self.traffic = server_state
        # The size of the messages that the last read finished. Reading pauses until the app has taken them all.
        self._delivered = 0
        self._frames_in_read = 0

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.count_as_gone()
        self._free_unfinished()

    def drop(self) -> None:
        self._free_unfinished()
        while not self.queue.empty():
            self.queue.get_nowait()
        super().drop()

    def _free_unfinished(self) -> None:
        # The parser refers to itself, so what it holds would stay until the next garbage collection.
        self.conn.parser.close()
        self.conn.reader.buffer.clear()
        self.conn.events.clear()
        self.frames.clear()

    def data_received(self, data: bytes) -> None:
        earlier, self._delivered, self._frames_in_read = self._delivered, 0, 0
        for start in range(0, len(data), SLICE):
            super().data_received(data[start : start + SLICE])
            # Frames are counted too, since a flood of empty fragments would never reach the limit on a message's size.
            if max(self._frames_in_read, len(self.frames)) > FRAME_LIMIT and not self.transport.is_closing():
                self.conn.fail(CloseCode.POLICY_VIOLATION, f"over {FRAME_LIMIT} frames at once")
                self.handle_parser_exception()
            if self.transport.is_closing():
                break
        if self.conn.reader.buffer and not self._delivered:
            self._delivered = earlier  # The parser keeps its last frame until it has finished another.
        size = self._delivered + len(self.conn.reader.buffer) + sum(len(part) + MESSAGE_BYTES for part in self.frames)
        if size > NEGLIGIBLE and not self.disconnected:
            self.traffic.arriving.hold(self, size)
        else:
            self.traffic.arriving.release(self)

    def handle_events(self) -> None:
        self._frames_in_read += len(self.conn.events)
        super().handle_events()

    def send_receive_event_to_app(self) -> None:
        # Its bytes, and its text at up to four bytes a character.
        self._delivered += MESSAGE_BYTES + 5 * sum(map(len, self.frames))
        super().send_receive_event_to_app()

    def handle_ping(self) -> None:
        if self.writable.is_set():
            super().handle_ping()
        else:
            self.conn.data_to_send()  # Pongs would pile up for a client that does not read.

    async def send(self, message: ASGISendEvent) -> None:
        await self.writable.wait()
        # The app may still be answering earlier frames, which uvicorn would log as a fault of ours.
        if self.handshake_complete and self.transport.is_closing():
            raise ClientDisconnected
        await super().send(message)

    def pause_writing(self) -> None:
        super().pause_writing()
        self.count_unsent()

    def resume_writing(self) -> None:
        super().resume_writing()
        self.count_as_sent()
