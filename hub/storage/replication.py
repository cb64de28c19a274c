"""When Redis has replicas, decides whether a write may be acknowledged.

One replica's word is not enough. While Sentinel promotes another, that one still follows the old primary, and would
confirm writes that the new primary never gets. So a write needs every replica that was in step, and when one drops
out, the Sentinels must say that it is not being promoted.
"""

import asyncio
import re
from weakref import WeakKeyDictionary

from redis import exceptions
from redis.asyncio import ConnectionPool
from redis.asyncio.connection import AbstractConnection, Connection
from redis.asyncio.sentinel import SentinelConnectionPool

WAIT_MS = 1000
# A replica reports every second. One that has been silent for longer than this is no longer waited for.
IN_STEP_S = 2

_REPLICA = re.compile(rb"^slave\d+:(ip=[^,]*,port=\d+),state=online,.*lag=(\d+)", re.MULTILINE)


def _in_step(info: bytes) -> frozenset[bytes]:
    return frozenset(address for address, lag in _REPLICA.findall(info) if int(lag) <= IN_STEP_S)


class Replication:
    def __init__(self, pool: ConnectionPool, least: int | None) -> None:
        self._pool = pool
        self._least = 1 if least is None and isinstance(pool, SentinelConnectionPool) else least
        self._followers: WeakKeyDictionary[AbstractConnection, frozenset[bytes]] = WeakKeyDictionary()

    async def meet(self, connection: AbstractConnection) -> None:
        await connection.send_command("INFO", "replication")
        self._followers[connection] = _in_step(await connection.read_response())
        if not await self._is_undisputed(connection):
            raise exceptions.ConnectionError("the Sentinels are choosing another primary")

    def question(self, connection: AbstractConnection) -> list[bytes]:
        """The commands to send after some writes; none if they need no confirming."""
        followers = self._followers[connection]
        if self._least == 0 or (self._least is None and not followers):
            return []
        wait = connection.pack_command("WAIT", max(len(followers), self._least or 1), WAIT_MS)
        return [*wait, *connection.pack_command("INFO", "replication")]

    async def confirms(self, connection: AbstractConnection) -> bool:
        """Reads the replies to `question`."""
        have_it, now = await connection.read_response(), _in_step(await connection.read_response())
        before, self._followers[connection] = self._followers[connection], now
        if have_it < (self._least or 1):
            return False
        if before <= now and have_it >= len(before):
            return True
        return await self._is_undisputed(connection)

    async def _is_undisputed(self, connection: AbstractConnection) -> bool:
        if not (isinstance(pool := self._pool, SentinelConnectionPool) and isinstance(connection, Connection)):
            return True
        sentinels = pool.sentinel_manager.sentinels
        asked = (sentinel.sentinel_masters() for sentinel in sentinels)
        replies = await asyncio.gather(*asked, return_exceptions=True)
        views = [
            reply[pool.service_name] for reply in replies if isinstance(reply, dict) and pool.service_name in reply
        ]
        return len(views) * 2 > len(sentinels) and all(
            (view["ip"], view["port"]) == (connection.host, connection.port)
            and "failover_in_progress" not in view["flags"]
            for view in views
        )
