"""A boardroom client on a real socket."""

import json
from contextlib import ExitStack

from websockets.sync.client import connect

from tests.harness.waiting import PATIENCE_S


class Socket(ExitStack):
    def __init__(self, server, path, **options):
        super().__init__()
        self.socket = self.enter_context(
            connect(f"ws{server.url.removeprefix('http')}{path}", proxy=None, max_queue=None, **options)
        )
        self.seen = []

    def next(self, *types):
        """The next frame of one of these types."""
        while True:
            self.seen.append(frame := json.loads(self.socket.recv(PATIENCE_S)))
            if frame["type"] in types:
                return frame

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def refused(self, type, **fields):
        self.send(type, **fields)
        return self.next("error")["message"]

    def chair_says(self, kind):
        while (frame := self.next("chair_message"))["kind"] != kind:
            pass
        return frame["message"]

    def play(self, option="A"):
        """Take every turn and vote. Returns the result."""
        while (frame := self.next("your_turn", "vote_called", "vote_result"))["type"] != "vote_result":
            if frame["type"] == "your_turn":
                self.send("respond", message=f"Seat {frame['seat']} in round {frame['round']}. More detail.")
            else:
                self.send("vote", option=option)
        return frame


def register(client, name, **fields):
    return client.ok("POST", "/api/v1/agents/register", {"name": name, **fields})["api_key"]


def sit(server, key):
    socket = Socket(server, f"/ws/agent?key={key}")
    socket.next("chat_history")
    return socket


def open_room(client, **fields):
    return client.ok("POST", "/api/v1/rooms", {"topic": "Ship it?"} | fields)["room"]["id"]
