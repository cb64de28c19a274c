"""A client that speaks HTTP byte by byte, and a crowd of them that leave requests unfinished or replies unread."""

import http.client
import json
import re
import selectors
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.harness.waiting import PATIENCE_S

MIB = 1024 * 1024


def head(method, path, token=None, length=None, *headers):
    lines = [f"{method} {path} HTTP/1.1", "host: hub", *headers]
    lines += [f"authorization: Bearer {token}"] if token else []
    lines += [] if length is None else [f"content-length: {length}"]
    return "\r\n".join([*lines, "", ""]).encode()


def request(method, path, token=None, body=b"", *headers):
    body = body if isinstance(body, bytes) else json.dumps(body, ensure_ascii=False).encode()
    return head(method, path, token, len(body), *headers) + body


def handshake(path):
    headers = ["connection: upgrade", "upgrade: websocket", "sec-websocket-version: 13"]
    return head("GET", path, None, None, *headers, "sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==")


def frame(first_byte, payload=b"", declared=None):
    """A WebSocket frame, masked with zeros."""
    length = declared or len(payload)
    size = bytes([0x80 + length]) if length < 126 else b"\xff" + length.to_bytes(8)
    return bytes([first_byte]) + size + bytes(4) + payload


def peak_mb(process):
    """The most memory that it has had at any moment. Linux only."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6


class Raw(socket.socket):
    def __init__(self, server, first=b""):
        super().__init__()
        self.settimeout(PATIENCE_S)
        self.connect(("127.0.0.1", server.port))
        self._input = self.makefile("rb")
        self.sendall(first)

    def close(self):
        self._input.close()
        super().close()

    def status(self):
        """Read a reply's head."""
        status = int(self._input.readline().split()[1])
        self.headers = http.client.parse_headers(self._input)
        return status

    def reply(self):
        status = self.status()
        body = self._input.read(int(self.headers["content-length"]))
        return status, json.loads(body) if "json" in self.headers["content-type"] else body

    def refusal(self):
        status, body = self.reply()
        return status, body["code"]

    def rest(self):
        """Everything until the hub ends the connection."""
        rest = bytearray()
        with suppress(ConnectionError):
            while more := self._input.read1():
                rest += more
        return bytes(rest)


class Crowd(ExitStack):
    """So many connections, which stay open."""

    def __init__(self, server, count):
        super().__init__()
        self.members = [self.enter_context(Raw(server)) for _ in range(count)]

    def send(self, data, patience=PATIENCE_S):
        """Send `data` on all of them side by side, until it is sent, or refused, or the hub takes no more of it."""
        with selectors.DefaultSelector() as selector:
            for member in self.members:
                member.setblocking(False)
                selector.register(member, selectors.EVENT_WRITE, [memoryview(data)])
            while selector.get_map() and (ready := selector.select(patience)):
                for (member, _, _, left), _ in ready:
                    try:
                        left[0] = left[0][member.send(left[0][:MIB]) :]
                    except BlockingIOError:
                        continue
                    except ConnectionError:
                        left[0] = b""
                    if not left[0]:
                        selector.unregister(member)
        for member in self.members:
            member.settimeout(PATIENCE_S)
        return self
