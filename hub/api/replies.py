"""JSON as shell clients read it with grep and sed: indented, one key a line, nothing escaped that need not be."""

from collections.abc import AsyncIterator
from typing import Any

import orjson
from starlette.responses import Response, StreamingResponse

from hub.errors import Refusal
from hub.paging import Page

JSON = "application/json"
REFUSAL_HEADERS = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}

# A reply that is whole by this size is sent with its length; a longer one is streamed.
STREAM_FROM = 64 * 1024

_LAYOUT = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE


def json_response(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(body, option=_LAYOUT), status, headers, JSON)


def refusal_response(refusal: Refusal) -> Response:
    return json_response(refusal.body(), refusal.status, REFUSAL_HEADERS.get(refusal.status))


async def reply_response(reply: dict[str, Any]) -> Response:
    if Page not in map(type, reply.values()):
        return json_response(reply)

    chunks, start = _document(reply), b""
    async for chunk in chunks:
        start += chunk
        if len(start) > STREAM_FROM:
            # Should Redis go away now, the connection is cut mid-reply: a short list never passes for a whole one.
            return StreamingResponse(_resume(start, chunks), media_type=JSON)
    return Response(start, media_type=JSON)


async def _resume(start: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield start
    async for chunk in rest:
        yield chunk


def _member(name: str, value: Any) -> bytes:
    return orjson.dumps({name: value}, option=orjson.OPT_INDENT_2)[2:-2]


async def _document(reply: dict[str, Any]) -> AsyncIterator[bytes]:
    separator = b"{\n"
    for name, value in reply.items():
        if isinstance(value, Page):
            async for chunk in _list(name, value, separator):
                yield chunk
        else:
            yield separator + _member(name, value)
        separator = b",\n"
    yield b"\n}\n"


async def _list(name: str, page: Page[Any], separator: bytes) -> AsyncIterator[bytes]:
    opening, closing = _member(name, [])[:-1], b"\n  ]"
    lead = separator + opening
    async for batch in page.batches():
        yield lead + _member(name, batch)[len(opening) : -len(closing)]
        lead = b","
    yield closing if lead == b"," else lead + b"]"
    if page.limit is not None:
        yield b",\n" + _member("next_cursor", page.next_cursor)
