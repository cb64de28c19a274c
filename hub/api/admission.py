"""Finds a request's credential, and decides whether it may come in."""

from enum import Enum, auto
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from hub.access.callers import Caller
from hub.access.store import unauthorized
from hub.api.costs import SMALL_REQUEST_LIMIT
from hub.api.requests import bearer_token, header
from hub.errors import Forbidden, Refusal
from hub.replica import Replica


class Access(Enum):
    OPEN = auto()
    LINK = auto()  # The token in the path is the credential.
    MCP = auto()  # Likewise.
    SEAT = auto()  # A boardroom key is the credential; the room's script checks it.
    LOBBY = auto()  # As WATCHER, but needs no token while the boardroom's lobby is open.
    AGENT = auto()
    WATCHER = auto()  # As AGENT, and takes ?token=, since a browser's EventSource cannot set a header.
    BOSS = auto()


def cookie_name(connection: HTTPConnection) -> str:
    """Browsers do not tell ports apart, so two hubs on one machine need two names."""
    port = connection.headers.get("host", "").rpartition(":")[2]
    return f"bureau-{port}" if port.isascii() and port.isdigit() else "bureau"


def must_be_same_origin(replica: Replica, connection: HTTPConnection, *, required: bool = False) -> None:
    """A browser says which site a write or a socket comes from. Other clients say nothing."""
    origin = connection.headers.get("origin")
    ours = (connection.headers.get("host"), urlsplit(replica.settings.public_url or "//.").netloc)
    if (origin is not None or required) and (origin or "").partition("://")[2] not in ours:
        raise Forbidden("this call must come from the hub's own pages")


async def signed_in(replica: Replica, connection: HTTPConnection) -> Caller | None:
    secret = connection.cookies.get(cookie_name(connection))
    return await replica.stores.sessions.caller(secret) if secret else None


async def _must_be_a_link_to_send_much(replica: Replica, connection: HTTPConnection) -> None:
    """A link is otherwise checked only when it is used, and anyone could make the hub read a large form first."""
    declared = int(header(connection, b"content-length") or 0)
    is_large = declared > SMALL_REQUEST_LIMIT or header(connection, b"transfer-encoding")
    if is_large and connection.scope["method"] == "POST":
        try:
            await replica.stores.missions.parked(connection.path_params["token"])
        except Refusal as refusal:
            # The retry of a decision that was made gets its first outcome again.
            if not (refusal.details.get("used") and header(connection, b"idempotency-key")):
                raise


async def admit(replica: Replica, connection: HTTPConnection, access: Access) -> Caller:
    if access in (Access.SEAT, Access.LOBBY):
        must_be_same_origin(replica, connection)
    if access in (Access.OPEN, Access.SEAT):
        return Caller("none")
    if access is Access.LINK:
        await _must_be_a_link_to_send_much(replica, connection)
        return Caller("link")
    if access is Access.MCP:
        return await replica.stores.keys.mcp(connection.path_params["token"])

    token = bearer_token(connection)
    if not token and access in (Access.WATCHER, Access.LOBBY):
        token = connection.query_params.get("token", "").strip()
    if token:
        caller = await replica.stores.keys.bearer(token)
    elif session := await signed_in(replica, connection):
        caller = session
        if connection.scope.get("method") not in ("GET", "HEAD"):
            must_be_same_origin(replica, connection, required=True)
    elif access is Access.LOBBY and replica.settings.lobby == "open":
        return Caller("none")
    else:
        raise unauthorized()
    if access is Access.BOSS and not caller.may_be_boss:
        raise Forbidden("only the boss token may do this; ask the boss with a mission in general")
    return caller
