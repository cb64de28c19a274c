"""A receiver of webhooks."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.harness.processes import free_port
from tests.harness.waiting import until


class Received(NamedTuple):
    path: str
    headers: dict
    text: str
    at: float

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def id(self):
        return self.headers["webhook-id"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        if not (text := self.rfile.read(int(self.headers["content-length"])).decode()):
            raise ConnectionError("the sender died before its body")
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, text, time.time())
        self.server.received.append(request)
        answer = self.server.answer(request)
        status, headers, body = (*answer, b"")[:3] if isinstance(answer, tuple) else (answer, {}, b"")
        self.send_response(status)
        for name, value in (headers | {"content-length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Sink(ThreadingHTTPServer):
    """`answer` gives a status, or (status, headers[, body]), for each request."""

    request_queue_size = 128

    def __init__(self, answer=lambda request: 200, port=None, tls=None):
        super().__init__(("127.0.0.1", port or free_port()), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.received = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def hang(self, request):
        self.closing.wait()
        return 500

    def take(self, count):
        until(lambda: len(self.received) >= count, what=f"{count} requests")
        return self.received[:count]

    def handle_error(self, *_):
        pass  # A sender that hangs up.

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
