"""Turns a request's query and body into fields."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes

import orjson
from starlette.requests import HTTPConnection, Request

from hub.api.uploads import read_body
from hub.base.errors import Invalid

FIELD_LIMIT = 2000

# A piece of URL-encoded text. It ends just before a percent sign, and so never inside an escape.
_STRETCH = re.compile(rb".{1,8192}[^%]*", re.DOTALL)


def header(request: HTTPConnection, name: bytes) -> str:
    """Read one header. This is quicker than `request.headers`, which matters for the few that every call reads."""
    return str(request.scope["by_name"].get(name, b""), "latin-1")


def bearer_token(request: HTTPConnection) -> str:
    scheme, _, token = header(request, b"authorization").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def hung_up(request: Request) -> None:
    """Returns when the client has gone. For a request whose body has been read."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def read_bytes(request: Request) -> bytes:
    declared = int(header(request, b"content-length") or 0)
    return (await read_body(request, declared, request.scope["endpoint"].cost)).removeprefix(BOM_UTF8)


async def read_text(request: Request) -> str:
    return as_text(await read_bytes(request))


def as_text(body: bytes) -> str:
    try:
        return body.decode()
    except UnicodeDecodeError as error:
        raise Invalid("body", f"should be UTF-8, and byte {error.start} is not") from None


def _unquoted(encoded: bytes) -> str:
    # Decode a piece at a time to save memory, because the library makes an object for every escape.
    stretches = _STRETCH.finditer(encoded.replace(b"+", b" "))
    return b"".join(unquote_to_bytes(stretch[0]) for stretch in stretches).decode()


def url_encoded(text: str, source: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    if text.count("&") < FIELD_LIMIT:
        with suppress(UnicodeError):
            for pair in filter(None, text.encode().split(b"&")):
                name, _, value = pair.partition(b"=")
                fields.setdefault(_unquoted(name), []).append(_unquoted(value))
            return fields
    raise Invalid(source, f"should be URL-encoded UTF-8 with at most {FIELD_LIMIT} fields")


async def read_fields(request: Request) -> dict[str, Any]:
    """Merge the query's fields, except blank ones, with the body's. The body is read as JSON whatever its type."""
    fields: dict[str, Any] = {}
    if query := request.scope["query_string"]:
        for name, values in url_encoded(query.decode(errors="replace"), "query").items():
            if given := [value for value in values if value.strip()]:
                fields[name] = given[0] if len(given) == 1 else given
    if request.method in ("GET", "HEAD") or not (json := (await read_bytes(request)).strip()):
        return fields
    try:
        # Parse the bytes directly. As a str, one emoji would make the whole body four times as large.
        body = orjson.loads(json)
    except orjson.JSONDecodeError as error:
        as_text(json)
        raise Invalid("body", f"is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise Invalid("body", "should be a JSON object")
    return fields | body
