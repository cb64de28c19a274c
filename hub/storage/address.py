"""BUREAU_REDIS_URL: one server, or the Sentinels that know which server is the primary."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection, parse_url
from redis.asyncio.retry import Retry
from redis.asyncio.sentinel import SentinelConnectionPool
from redis.backoff import NoBackoff

from hub.storage.sentinels import Sentinels

SENTINEL = re.compile(
    r"(?P<scheme>rediss?)\+sentinel://(?P<login>[^/]*@)?(?P<hosts>[^/@]+)/(?P<name>[^/?]+)(?P<rest>.*)"
)
SENTINEL_PORT = 26379
# Short, so that one Sentinel that hangs leaves time to ask the next.
SENTINEL_TIMEOUT_S = 0.7


def parse(url: str) -> tuple[dict[str, Any], list[tuple[str, int]], str]:
    """The options of a connection; and with Sentinel, their addresses and the primary's name. Raises ValueError."""
    if not (parts := SENTINEL.fullmatch(url)):
        return dict(parse_url(url)), [], ""
    each = [
        dict(parse_url(f"{parts['scheme']}://{parts['login'] or ''}{host.strip()}{parts['rest']}"))
        for host in parts["hosts"].split(",")
    ]
    if not all("host" in options for options in each):
        raise ValueError("a Sentinel has no host")
    sentinels = [(str(options.pop("host")), int(str(options.pop("port", SENTINEL_PORT)))) for options in each]
    return each[0] | {"ssl": each[0].pop("connection_class", None) is not None}, sentinels, parts["name"]


def connection_pool(url: str, password: str | None, **fixed: Any) -> ConnectionPool:
    options, sentinels, name = parse(url)
    options = {"password": password} | options | {"protocol": 2, "retry": Retry(NoBackoff(), 0)}
    if not sentinels:
        return ConnectionPool(**options | fixed)
    options.pop("connection_class", None)
    login = {"password": options.pop("sentinel_password")} if "sentinel_password" in options else {}
    quick = {"socket_timeout": SENTINEL_TIMEOUT_S, "socket_connect_timeout": SENTINEL_TIMEOUT_S, "db": 0}
    return SentinelConnectionPool(
        name, Sentinels(sentinels, sentinel_kwargs=options | login | quick), **options | fixed
    )


def greet_with(pool: ConnectionPool, greet: Callable[[AbstractConnection], Awaitable[None]]) -> None:
    """Have `greet` set up each new connection. It must call the connection's `on_connect`, which logs in.

    redis-py's `redis_connect_func` does the same, but through a function that Python 3.14 deprecates and 3.16 removes.
    """

    class Greeted(pool.connection_class):  # type: ignore[name-defined,misc]
        async def on_connect_check_health(self, check_health: bool = True) -> None:
            await greet(self)

        async def on_connect(self) -> None:
            await super().on_connect_check_health()

    pool.connection_class = Greeted


async def close(pool: ConnectionPool) -> None:
    await pool.disconnect()
    if isinstance(pool, SentinelConnectionPool):
        for sentinel in pool.sentinel_manager.sentinels:
            await sentinel.aclose()
