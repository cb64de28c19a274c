"""Turns a request's query and body into fields."""

from typing import Any
from urllib.parse import parse_qs

import orjson
from starlette.requests import ClientDisconnect, HTTPConnection, Request

from hub.errors import Invalid, Refusal

REQUEST_LIMIT = 8 * 1024 * 1024
FIELD_LIMIT = 2000


def header(request: HTTPConnection, name: bytes) -> str:
    """Quicker than `request.headers`, for the few that every call reads."""
    return str(request.scope["by_name"].get(name, b""), "latin-1")


def bearer_token(request: HTTPConnection) -> str:
    scheme, _, token = header(request, b"authorization").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def hung_up(request: Request) -> None:
    """Returns when the client has gone. For a request whose body has been read."""
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def read_text(request: Request) -> str:
    declared, body, more = int(header(request, b"content-length") or 0), bytearray(), True
    while more and max(declared, len(body)) <= REQUEST_LIMIT:
        if (message := await request.receive())["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(declared, len(body)) > REQUEST_LIMIT:
        raise Refusal(413, "too_large", "the request is over the limit of 8 MiB")
    try:
        return body.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise Invalid("body", f"should be UTF-8, and byte {error.start} is not") from None


def url_encoded(text: str, source: str) -> dict[str, list[str]]:
    try:
        return parse_qs(text, keep_blank_values=True, errors="strict", max_num_fields=FIELD_LIMIT)
    except ValueError:
        raise Invalid(source, f"should be URL-encoded UTF-8 with at most {FIELD_LIMIT} fields") from None


async def read_fields(request: Request) -> dict[str, Any]:
    """The query's fields, where a blank one is omitted, and then the body's, which is JSON whatever its type says."""
    fields: dict[str, Any] = {}
    if query := request.scope["query_string"]:
        for name, values in url_encoded(query.decode(errors="replace"), "query").items():
            if given := [value for value in values if value.strip()]:
                fields[name] = given[0] if len(given) == 1 else given
    if request.method in ("GET", "HEAD") or not (text := (await read_text(request)).strip()):
        return fields
    try:
        body = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Invalid("body", f"is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise Invalid("body", "should be a JSON object")
    return fields | body
