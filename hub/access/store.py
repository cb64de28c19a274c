import hmac

from hub.access.callers import Caller
from hub.errors import Refusal
from hub.settings import Settings
from hub.storage.database import Database
from hub.storage.scripts import Script

MCP_TOKEN = Script("access/mcp_token")
READ_MCP_TOKEN = Script("access/read_mcp_token")


class Keys:
    """The credentials that the hub knows, and the callers that they make."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    async def bearer(self, token: str) -> Caller:
        if _matches(token, self._settings.token):
            return Caller("agents" if self._settings.strict else "shared", self._settings.strict)
        if _matches(token, self._settings.boss_token):
            return Caller("boss")
        raise Refusal(401, "unauthorized", "unauthorized")

    async def mcp(self, token: str) -> Caller:
        if _matches(token, await self._database.run(READ_MCP_TOKEN, {})):
            return Caller("mcp", self._settings.strict)
        raise Refusal(404, "not_found", "not_found: this is not the hub's MCP address; GET /api/mcp gives it")

    async def mcp_token(self, caller: Caller, *, replace: bool = False) -> str:
        return str(await self._database.run(MCP_TOKEN, caller.writing(None) | {"replace": replace}))


def _matches(offered: str, known: str | None) -> bool:
    return bool(known and hmac.compare_digest(offered.encode(), known.encode()))
