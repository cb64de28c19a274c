"""The table of what the hub serves. Routing, access, parsing and /openapi.json all come from it."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_type_hints

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hub.access.callers import Caller, Once
from hub.api.admission import Access, admit
from hub.api.replies import refusal_response, reply_response
from hub.api.requests import header, read_fields
from hub.errors import Invalid, Refusal
from hub.inputs import Input
from hub.replica import Replica
from hub.stores import Stores
from hub.times import MINUTE

IDEMPOTENCY_KEY_LIMIT = 255

Reply = dict[str, Any]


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
        replica: Replica = request.scope["replica"]
        caller = await admit(replica, request, self.access)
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

    def _once(self, replica: Replica, request: Request, given: Input) -> Once | None:
        if not (key := header(request, b"idempotency-key")):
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
