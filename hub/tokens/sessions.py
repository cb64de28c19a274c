"""Browser sessions. A session stores only a proof of the token that began it, and ends when that token does."""

import secrets
from dataclasses import replace
from typing import Any

from hub.access.callers import Caller
from hub.base.errors import Refusal
from hub.base.settings import Settings
from hub.base.times import DAY
from hub.storage.database import Database
from hub.storage.scripts import Script
from hub.tokens.store import Credentials, derived

KEEP = Script("tokens/keep")
END = Script("tokens/end_session")
RECALL = Script("tokens/recall")
REDEEM = Script("tokens/redeem")

SESSION_MS = 30 * DAY
CODE_MS = DAY


class Sessions:
    def __init__(self, database: Database, settings: Settings, credentials: Credentials) -> None:
        self._database = database
        self._credentials = credentials
        self._tokens = [token for token in (settings.boss_token, settings.token) if token]

    async def begin(self, token: str) -> str:
        """Returns the cookie's value."""
        return await self._keep("session", token, SESSION_MS)

    async def code(self) -> str:
        """A code that signs the boss in once."""
        return await self._keep("code", self._tokens[0], CODE_MS)

    async def redeem(self, code: str) -> str:
        stored = await self._database.run(REDEEM, {"digest": derived(code, "code")})
        if not (token := self._proven(stored, code)):
            raise Refusal(410, "link_gone", "This sign-in link has been used or has expired. Use a token instead.")
        return await self.begin(token)

    async def caller(self, secret: str) -> Caller | None:
        stored = await self._database.run(RECALL, {"digest": (digest := derived(secret, "session"))})
        if stored and "grant" in stored:
            caller = await self._credentials.minted(id=stored["grant"])
        else:
            token = self._proven(stored, secret)
            caller = await self._credentials.bearer(token) if token else None
        return caller and replace(caller, session=digest)

    async def end(self, secret: str) -> None:
        """Its event streams and sockets end with it, on every replica."""
        await self._database.run(END, {"digest": derived(secret, "session")})

    async def _keep(self, kind: str, token: str, ttl: int) -> str:
        secret, grant = secrets.token_hex(24), (await self._credentials.bearer(token)).grant
        record = {"grant": grant.id} if grant else {"proof": derived(token, secret)}
        await self._database.run(KEEP, {"digest": derived(secret, kind), "record": record, "ttl": ttl})
        return secret

    def _proven(self, stored: dict[str, Any] | None, secret: str) -> str | None:
        return next((token for token in self._tokens if stored and stored.get("proof") == derived(token, secret)), None)
