"""What a Redis must be for us to use it. Checked on every new connection, so after a restart or failover too."""

from redis.asyncio.connection import AbstractConnection

from hub.errors import CannotStart
from hub.storage.format import FORMAT
from hub.storage.scripts import Script

SET_UP = Script("storage/set_up")


async def server_info(connection: AbstractConnection) -> dict[str, str]:
    # INFO answers on managed services, where CONFIG is forbidden.
    await connection.send_command("INFO")
    lines = (await connection.read_response()).decode(errors="replace").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def check_server(info: dict[str, str]) -> None:
    if int(info["redis_version"].split(".")[0]) < 7:
        raise CannotStart(f"BUREAU_REDIS_URL: this is Redis {info['redis_version']}; Bureau needs 7 or newer")
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise CannotStart(
            f"BUREAU_REDIS_URL: this Redis has maxmemory-policy {policy}, which can drop our keys; set it to noeviction"
        )


async def set_up(connection: AbstractConnection, prefix: str) -> None:
    # A read first: a primary that is short of replicas takes no writing script, and still serves reads.
    await connection.send_command("GET", f"{prefix}format")
    if (reply := await connection.read_response()) is None:
        await connection.send_command("EVAL", SET_UP.source, 1, prefix, "{}")
        reply = await connection.read_response()
    # During a migration it reads `1>2`.
    stored = reply.decode()
    if stored.rpartition(">")[2] not in map(str, range(1, FORMAT + 1)):
        raise CannotStart(
            f"BUREAU_REDIS_URL: the data under {prefix} has stored format {stored}, and this version of Bureau "
            f"knows format {FORMAT}; upgrade Bureau"
        )
