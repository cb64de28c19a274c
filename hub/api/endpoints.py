"""The table of what the hub serves. Routing, access, parsing and /openapi.json all come from it."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, TypeVar, get_type_hints

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hub.access.callers import Caller, Once
from hub.api.replies import refusal_response, reply_response
from hub.api.requests import bearer_token, read_fields
from hub.errors import Forbidden, Invalid, Refusal
from hub.inputs import Input
from hub.replica import Replica
from hub.stores import Stores
from hub.times import MINUTE

IDEMPOTENCY_KEY_LIMIT = 255

Reply = dict[str, Any]


class Access(Enum):
    OPEN = auto()
    LINK = auto()  # The token in the path is the credential.
    MCP = auto()  # Likewise.
    AGENT = auto()
    WATCHER = auto()  # As AGENT, and takes ?token=, since a browser's EventSource cannot set a header.
    BOSS = auto()


@dataclass(frozen=True, slots=True)
class Call:
    replica: Replica
    caller: Caller
    request: Request

    @property
    def stores(self) -> Stores:
        return self.replica.stores

    @property
    def path(self) -> dict[str, str]:
        return self.request.path_params

    @property
    def address(self) -> str:
        """Where the caller finds the hub."""
        return self.replica.settings.public_url or str(self.request.base_url).rstrip("/")


Handler = Callable[[Call, Any], Awaitable[Reply | Response]]
AnyHandler = TypeVar("AnyHandler", bound=Handler)


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    access: Access
    handler: Handler
    takes: type[Input]
    gives: type | str  # The reply's model, or its media type.
    read: Callable[[Request], Awaitable[dict[str, Any]]]
    refuse: Callable[[Refusal], Response]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except Refusal as refusal:
            response = self.refuse(refusal)
        except ClientDisconnect:
            return
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        replica: Replica = request.app.state.replica
        caller = await self._admit(replica, request)
        fields = await self.read(request)
        given = self.takes.parse(fields)
        if once := self._once(replica, request, given):
            caller = replace(caller, once=once)

        reply = await self.handler(Call(replica, caller, request), given)
        if isinstance(reply, Response):
            return reply
        if ignored := list(given.ignored(fields)):
            reply["ignored"] = reply.get("ignored", []) + ignored
        return await reply_response(reply)

    async def _admit(self, replica: Replica, request: Request) -> Caller:
        if self.access is Access.OPEN:
            return Caller("none")
        if self.access is Access.LINK:
            return Caller("link")
        if self.access is Access.MCP:
            return await replica.stores.keys.mcp(request.path_params["token"])
        token = bearer_token(request)
        if not token and self.access is Access.WATCHER:
            token = request.query_params.get("token", "").strip()
        caller = await replica.stores.keys.bearer(token)
        if self.access is Access.BOSS and not caller.may_be_boss:
            raise Forbidden("only the boss token may do this; ask the boss with a mission in general")
        return caller

    def _once(self, replica: Replica, request: Request, given: Input) -> Once | None:
        if not (key := request.headers.get("idempotency-key")):
            return None
        if len(key) > IDEMPOTENCY_KEY_LIMIT:
            raise Invalid("Idempotency-Key", f"is over the limit of {IDEMPOTENCY_KEY_LIMIT} characters")
        path = request.scope["path"]
        fingerprint = hashlib.sha256(f"{self.method} {path} {given.model_dump_json()}".encode()).hexdigest()[:32]
        scoped = f"{path} {key}" if self.access is Access.LINK else key
        return Once(scoped, fingerprint, max(1, round(replica.settings.idempotency_ttl_min * MINUTE)))


class Endpoints(list[Endpoint]):
    def __init__(
        self,
        read: Callable[[Request], Awaitable[dict[str, Any]]] = read_fields,
        refuse: Callable[[Refusal], Response] = refusal_response,
    ) -> None:
        self._read = read
        self._refuse = refuse

    def add(
        self, method: str, path: str, *, gives: type | str, access: Access = Access.AGENT
    ) -> Callable[[AnyHandler], AnyHandler]:
        """Serve a handler of `(call, fields)`. The type of its second parameter says what the call takes."""

        def register(handler: AnyHandler) -> AnyHandler:
            _, takes, _ = get_type_hints(handler).values()
            self.append(Endpoint(method, path, access, handler, takes, gives, self._read, self._refuse))
            return handler

        return register
