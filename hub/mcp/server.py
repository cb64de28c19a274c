"""Serves the tools with the official SDK: stateless Streamable HTTP, with JSON replies."""

import base64
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import orjson
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Message

from hub.api import downloads
from hub.api.costs import REQUEST_LIMIT, SMALL_REQUEST_LIMIT
from hub.api.descriptions import WithDescriptions
from hub.api.replies import JSON, json_response
from hub.api.uploads import must_be_able_to_wait
from hub.base.errors import Refusal
from hub.brain.models import File
from hub.mcp.tools import TOOLS, Session

# The formats that models can look at.
PICTURES = ("image/png", "image/jpeg", "image/gif")
# What the SDK insists on in a handshake, and a hand-written one often leaves out.
HANDSHAKE = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "unknown", "version": "0"}}
REPLACED_HEADERS = (b"accept", b"content-type", b"content-length", b"transfer-encoding")
PACED_TOOLS = {"read_knowledge": downloads.FILES, "get_mission": downloads.MISSIONS, "get_context": downloads.MISSIONS}

DESCRIPTIONS = types.ListToolsResult(
    tools=[
        types.Tool(
            name=name,
            description=" ".join((tool.run.__doc__ or "").split()),
            input_schema=tool.takes.model_json_schema(schema_generator=WithDescriptions),
            annotations=types.ToolAnnotations(read_only_hint=not tool.writes, open_world_hint=False),
        )
        for name, tool in TOOLS.items()
    ]
)


def _text(value: Any) -> types.TextContent:
    return types.TextContent(text=orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


async def _run(session: Session, name: str, arguments: dict[str, Any]) -> list[types.ContentBlock]:
    if (tool := TOOLS.get(name)) is None:
        raise Refusal(404, "not_found", f"unknown tool; the tools are {', '.join(TOOLS)}")
    if tool.identity and arguments.get(tool.identity) in (None, ""):
        arguments = arguments | {tool.identity: session.agent}
    given = tool.takes.parse(arguments)
    if getattr(given, "wait", 0):
        must_be_able_to_wait(session.request)
    result = await tool.run(session, given)
    if isinstance(result, File) and result.media_type in PICTURES:
        picture = types.ImageContent(data=base64.b64encode(result.data).decode(), mime_type=result.media_type)
        return [_text({"file": result.path, "bytes": len(result.data), "version": result.version}), picture]
    reply = dict(result.view()) if isinstance(result, File) else result
    ignored = list(given.ignored(arguments))
    return [_text(reply | {"ignored": ignored} if ignored else reply)]


async def _list_tools(context: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
    return DESCRIPTIONS


async def _call_tool(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
    assert context.request
    try:
        return types.CallToolResult(
            content=await _run(context.request.scope["bureau"], params.name, params.arguments or {})
        )
    except Refusal as refusal:
        # The traceback's frames hold the arguments and may hold the refusal itself. That cycle would keep the arguments
        # in memory until a garbage collection.
        refusal.__traceback__ = refusal.__context__ = None
        return types.CallToolResult(content=[_text(refusal.body())], is_error=True)


SERVER = Server(
    "bureau",
    version=version("bureau"),
    instructions=(files("hub.mcp") / "instructions.md").read_text(encoding="utf-8"),
    on_list_tools=_list_tools,
    on_call_tool=_call_tool,
)


def _without_arguments(message: Any) -> Any:
    match message:
        case {"method": "tools/call", "params": {"arguments": dict()}}:
            return message | {"params": message["params"] | {"arguments": {}}}
    return message


def _prepared(text: bytes) -> tuple[bytes, downloads.Downloads | None]:
    """The message as the SDK expects it, and, if its reply can be large, the `Downloads` that paces it."""
    try:
        message = orjson.loads(text)
        if len(text) > SMALL_REQUEST_LIMIT and len(orjson.dumps(_without_arguments(message))) > SMALL_REQUEST_LIMIT:
            # The SDK would copy a large message many times over, into its reply or its error.
            raise Refusal(413, "too_large", "apart from a tool's arguments, the message is over the limit of 128 KiB")
        if message["method"] == "initialize":
            return orjson.dumps(message | {"params": HANDSHAKE | message.get("params", {})}), None
        return text, PACED_TOOLS.get(message["params"]["name"])
    except (ValueError, LookupError, TypeError):
        return text, None  # The SDK says what is wrong with it, if anything is.


async def answer(session: Session, text: bytes) -> Response:
    """Like every other call, this one takes JSON whatever the headers say, and its reply is indented."""
    message, pace = _prepared(text)
    if pace:
        return await pace.serve(session.request, lambda: _exchange(session, message))
    return await _exchange(session, message)


async def _exchange(session: Session, text: bytes) -> Response:
    headers = [header for header in session.request.scope["headers"] if header[0] not in REPLACED_HEADERS]
    headers += [(b"accept", b"application/json, text/event-stream"), (b"content-type", JSON.encode())]
    incoming: list[Message] = [{"type": "http.request", "body": text}]
    outgoing: list[Message] = []

    async def receive() -> Message:
        return incoming.pop() if incoming else await session.request.receive()

    async def send(message: Message) -> None:
        outgoing.append(message)

    manager = StreamableHTTPSessionManager(
        SERVER, json_response=True, stateless=True, max_request_body_size=REQUEST_LIMIT
    )
    async with manager.run():
        await manager.handle_request({**session.request.scope, "headers": headers, "bureau": session}, receive, send)
    status, body = outgoing[0]["status"], b"".join(message.get("body", b"") for message in outgoing)
    outgoing.clear()  # The SDK leaves reference cycles behind, which lead here.
    return json_response(orjson.loads(body), status) if body else Response(status_code=status)
