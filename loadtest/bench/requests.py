"""A replica's peak memory under requests that are made to fill it, and how long other callers wait meanwhile."""

import base64
import os
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx2

from loadtest.bench.stack import Rows, durable_site
from loadtest.shapes import Json
from tests.harness.client import Client
from tests.harness.processes import Process
from tests.harness.raw import MIB, Crowd, frame, handshake, head, peak_mb, request
from tests.harness.site import AGENTS_TOKEN as TOKEN

FULL = 8 * MIB - 400
ATTACHMENT = {
    "file": "projects/general/a.pdf",
    "encoding": "base64",
    "content": base64.b64encode(os.urandom(5 * MIB)).decode(),
}
NESTED = b'{"title": "x", "a": [' + b"[[[[]]]]," * (FULL // 9) + b"0]}"
KEYS = b'{"title": "x"' + b"".join(b',"%06x":0' % number for number in range(FULL // 11)) + b"}"
WIDE = "🧠" + "x" * FULL
WORDS = "ab " * (FULL // 3)
ITEMS = {"agent": "ada", "items": [{"title": "x", "body": "🧠" + "x" * 16_000}] * 500}
BROWSER = ("cookie: a=b", "accept-encoding: gzip")
MARKDOWN = {"texts": ["*a* " * 30_000]}

# Builds the bytes that every connection of a flood sends.
Message = Callable[[], bytes]


def tool(name: str, **arguments: Any) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}


def unfinished(path: str, token: str | None = None, size: int = FULL) -> bytes:
    return bytes(head("POST", path, token, size + 1)) + bytes(size)


def floods(mcp: str, link: str) -> dict[str, tuple[int, *tuple[Message, ...]]]:
    """The floods by name. Each is a number of connections, then the messages that they all send, in order."""

    def post(path: str, body: Json | bytes, token: str | None = TOKEN) -> Message:
        return lambda: request("POST", path, token, body)

    chunked = head("POST", "/api/session", None, None, "transfer-encoding: chunked")
    spectator = handshake(f"/ws/spectator?token={TOKEN}")
    return {
        "64 MiB of headers": (1, lambda: b"GET / HTTP/1.1\r\n" + b"x-a: bbbbbbbbb\r\n" * 4 * MIB),
        "a 16 MiB address": (8, lambda: b"GET /" + b"a" * 16 * MIB),
        "64 MiB of trailers": (1, lambda: chunked + b"0\r\n" + b"x-a: bbbbbbbbb\r\n" * 4 * MIB),
        "an unfinished head of 31 KiB": (8000, lambda: b"GET / HTTP/1.1\r\nx: " + b"a" * 31_000),
        "10,000 pipelined requests": (20, lambda: head("GET", "/openapi.json") * 10_000),
        "an unfinished 8 MiB sign-in": (80, lambda: unfinished("/api/session")),
        "an unfinished 127 KiB sign-in": (4000, lambda: unfinished("/api/session", size=130_000)),
        "an unfinished form on a bogus link": (80, lambda: unfinished("/r/bogus")),
        "an unfinished upload with a token": (80, lambda: unfinished("/api/knowledge", TOKEN)),
        "8 MiB of nested lists, no token": (1, post("/api/session", NESTED, None)),
        "8 MiB of nested lists": (4, post("/api/tasks", NESTED)),
        "8 MiB of unknown keys": (4, post("/api/tasks", KEYS)),
        "a 5 MiB attachment": (40, post("/api/knowledge", ATTACHMENT)),
        "8 MiB of text with one emoji": (20, post("/api/knowledge", {"file": "a.md", "content": WIDE})),
        "the same through MCP": (20, post(mcp, tool("write_knowledge", file="a.md", content=WIDE))),
        "the same as an MCP message's id": (20, post(mcp, {"jsonrpc": "2.0", "id": WIDE, "method": "ping"})),
        "the same as a broken MCP message": (20, post(mcp, {"jsonrpc": WIDE})),
        "8 MiB of words as base64": (4, post("/api/knowledge", ATTACHMENT | {"content": WORDS})),
        "8 MiB of words as a list": (4, post("/api/tasks", {"title": "x", "depends_on": WORDS.replace(" ", ",")})),
        "8 MiB of words as statuses": (4, post(mcp, tool("list_missions", status=[WORDS[:200_000]] * 40))),
        "500 items for no mission": (20, lambda: request("PATCH", "/api/tasks/t-99", TOKEN, ITEMS)),
        "a form of 8 MiB of escapes": (4, post(link, b"note=" + "é%41".encode() * (FULL // 5), None)),
        "120 KB of markdown": (12, post("/api/markdown", MARKDOWN)),
        "a read of a 5 MiB file, left unread": (80, lambda: request("GET", "/api/knowledge?file=b.pdf", TOKEN)),
        "the same read, compressed": (80, lambda: request("GET", "/api/knowledge?file=b.pdf", TOKEN, b"", *BROWSER)),
        "the same read through MCP": (80, post(mcp, tool("read_knowledge", file="b.pdf"))),
        "a read of 500 items, left unread": (80, lambda: request("GET", "/api/tasks/t-2", TOKEN)),
        "the same read of 500 items": (800, lambda: request("GET", "/api/tasks/t-2", TOKEN)),
        "an unfinished 1 MiB frame": (400, lambda: spectator, lambda: frame(0x81, bytes(MIB - 1), MIB)),
        "250 KB of empty frames": (40, lambda: spectator, lambda: frame(0x81) * 40_000),
        "a claim that waits": (10_000, post("/api/tasks/claim", {"agent": "w", "wait": 60})),
    }


def prepare(boss: Client) -> tuple[str, str]:
    """Returns the MCP address and a review link, as paths."""
    boss.patch(boss.working(), status="review")
    boss.patch(boss.working(), **ITEMS)
    boss.ok("POST", "/api/knowledge", ATTACHMENT | {"file": "b.pdf"})
    links = boss.task("t-1")["review_links"]
    return boss.get("/api/mcp")["url"].removeprefix(boss.url), "/r/" + links["approve"]["token"]


def bystander(client: Client, is_over: Callable[[], object]) -> tuple[float, float, list[int | str]]:
    """Send heartbeats and attachments during a flood. Returns the longest time that each took, and the failures."""
    calls = [("POST", "/api/agents/heartbeat", {}), ("POST", "/api/knowledge", ATTACHMENT)]
    longest = [0.0, 0.0]
    statuses: Counter[int | str] = Counter()
    while not (is_over() and statuses):
        for position, call in enumerate(calls):
            start = time.perf_counter()
            try:
                statuses[client.call(*call).status_code] += 1
            except httpx2.TransportError:
                statuses["no reply"] += 1
            longest[position] = max(longest[position], time.perf_counter() - start)
        time.sleep(0.5)
    return longest[0], longest[1], [status for status in statuses.elements() if status != 200]


def withstand(hub: Process, client: Client, count: int, *rounds: Message) -> str:
    over: list[bool] = []
    with ThreadPoolExecutor(1) as thread, Crowd(hub, count) as crowd:
        messages = [each() for each in rounds]
        waits = thread.submit(bystander, client, lambda: over)
        try:
            for message in messages:
                crowd.send(message, patience=5)
                time.sleep(2)
        finally:
            over.append(True)
        beat, upload, failed = waits.result()
    waited = f"a heartbeat took up to {beat:.1f} s, an attachment {upload:.1f} s"
    return f"{peak_mb(hub):.0f} MB; {waited}" + (f"; these calls failed: {failed}" if failed else "")


async def measure() -> Rows:
    with durable_site(BUREAU_BRAIN_JOURNAL_MB=10_000) as site:
        site.redis.client.config_set("appendonly", "no")
        site.wipe()
        mcp, link = prepare(boss := site.boss(site.replica()))
        token = boss.mint("bystander", daily_mb=100_000)
        site.client(boss, token).register("bystander")
        for name, (count, *rounds) in floods(mcp, link).items():
            if os.environ.get("FLOOD", "") in name:
                with site.replica() as hub:
                    client = site.client(hub, token)
                    # The first MCP call loads more code, so the peak is measured with that in memory.
                    client.ok("POST", mcp, tool("whoami"))
                    yield f"{count:,} x {name}", withstand(hub, client, count, *rounds)
                assert "Traceback" not in hub.output, hub.output[:5000]
